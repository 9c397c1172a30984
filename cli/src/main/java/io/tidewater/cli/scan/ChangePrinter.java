package io.tidewater.cli.scan;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.json.JsonValues;
import io.tidewater.sinks.TableChanges;
import io.tidewater.sinks.model.VersionsColumn;
import io.tidewater.sinks.model.ViewDefinition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Prints the changes between two snapshots, one JSON object to a line. For one use. */
public final class ChangePrinter {
  private final TableChanges changes;
  private final Types.StructType columns;
  private final List<NestedField> key;
  private final Map<String, Long> counts = new HashMap<>();

  /** The scratch directory takes what does not fit in memory. */
  public ChangePrinter(Table table, List<String> key, Path scratch) {
    this.changes = new TableChanges(table, key, scratch);
    this.columns = ViewDefinition.shown(VersionsColumn.without(table.schema())).asStruct();
    this.key = key.stream().map(columns::field).toList();
  }

  /** Returns a line that sums them up, and names the snapshot to go on from. */
  public String print(Snapshot from, @Nullable Snapshot to, Terminal terminal) throws IOException {
    try (JsonGenerator json = terminal.json()) {
      changes.between(
          from,
          to,
          change -> {
            try {
              write(change, json);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    }
    return String.format(
        Locale.ROOT,
        "%,d inserted, %,d updated and %,d deleted, up to %s.",
        counts.getOrDefault("insert", 0L),
        counts.getOrDefault("update", 0L),
        counts.getOrDefault("delete", 0L),
        to == null ? "the empty table" : "snapshot " + to.snapshotId());
  }

  private void write(TableChanges.RowChange change, JsonGenerator json) throws IOException {
    String op = change.before() == null ? "insert" : change.after() == null ? "delete" : "update";
    counts.merge(op, 1L, Long::sum);
    Record row = Objects.requireNonNull(change.after() == null ? change.before() : change.after());
    json.writeStartObject();
    json.writeStringField("op", op);
    json.writeObjectFieldStart("key");
    for (NestedField column : key) {
      json.writeFieldName(column.name());
      JsonValues.write(json, column.type(), row.get(columns.fields().indexOf(column)));
    }
    json.writeEndObject();
    json.writeFieldName("before");
    JsonValues.writeRow(json, columns, change.before());
    json.writeFieldName("after");
    JsonValues.writeRow(json, columns, change.after());
    json.writeEndObject();
    json.writeRaw('\n');
  }
}
