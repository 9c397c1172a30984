package io.tidewater.jobs.notice;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.evolution.FieldsSeen;
import io.tidewater.sinks.model.TableColumns;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Works out a pipeline's notices from its table's metadata. */
public final class Notices {
  private final Pipeline pipeline;
  private final Table table;

  private Notices(Pipeline pipeline, Table table) {
    this.pipeline = pipeline;
    this.table = table;
  }

  /** For the table that takes the decoded rows, which is null if it does not exist yet. */
  public static List<Notice> of(Pipeline pipeline, @Nullable Table table) {
    RowShape rows = pipeline.target().rows();
    // Partial updates are meant to have different fields, and take no defaults.
    if (table == null || (rows.isPartial() && rows.changeLog() == null)) {
      return List.of();
    }
    Notices notices = new Notices(pipeline, table);
    return FieldHistory.byTopic(table.properties()).values().stream()
        .flatMap(sets -> notices.ofTopic(sets).stream())
        .toList();
  }

  private List<Notice> ofTopic(List<FieldsSeen> sets) {
    List<Notice> notices = new ArrayList<>();
    for (Map.Entry<String, FieldChange> entry : FieldChange.between(sets).entrySet()) {
      FieldChange change = entry.getValue();
      List<String> columns = columnsOf(entry.getKey());
      if (matters(change) && !isFollowed(columns, change)) {
        columns.forEach(column -> notices.add(Notice.of(column, entry.getKey(), change)));
      }
    }
    return notices;
  }

  /** A table of changes is right without a default: a change from before it had no such value. */
  private boolean matters(FieldChange change) {
    ChangeLog log = pipeline.target().rows().changeLog();
    return log == null
        || log.use() == ChangeLog.Use.MIRROR
        || change.change() == Notice.Change.REMOVED
        || !change.counterparts().isEmpty();
  }

  /** Whether the column was renamed in the table too, so that both fields have filled it. */
  private boolean isFollowed(List<String> columns, FieldChange change) {
    return pipeline.target().evolution().columns() != Pipeline.ColumnOrigin.FILE
        && change.counterparts().stream()
            .anyMatch(other -> !Collections.disjoint(columns, columnsOf(other)));
  }

  /** Today's names of the table's columns that the field fills, or has filled. */
  private List<String> columnsOf(String field) {
    List<String> declared =
        pipeline.target().rows().columns().stream()
            .filter(column -> column.from().get(0).equalsIgnoreCase(field))
            .map(Column::name)
            .toList();
    boolean isNameTaken =
        pipeline.target().rows().columns().stream()
            .anyMatch(column -> column.name().equalsIgnoreCase(field));
    return (declared.isEmpty() && !isNameTaken ? Stream.of(field) : declared.stream())
        .map(this::nameToday)
        .filter(Objects::nonNull)
        .toList();
  }

  private @Nullable String nameToday(String column) {
    Schema wanted = new Schema(Types.NestedField.optional(1, column, Types.StringType.get()));
    Types.StructType known = TableColumns.of(table, wanted).known().asStruct();
    Types.NestedField field = known.field(column);
    if (field == null) {
      field =
          known.fields().stream()
              .filter(each -> each.name().equalsIgnoreCase(column))
              .findFirst()
              .orElse(null);
    }
    return field == null ? null : table.schema().findColumnName(field.fieldId());
  }
}
