package io.tidewater.jobs.unchanged;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.sinks.EvolvedRows;
import io.tidewater.sinks.History;
import io.tidewater.sinks.TableConflictException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** A decoded or stored row, with the columns that it has. */
record NamedRow(NamedRow.Form form, RowData data) {
  /** What the rows of one schema share. For use by one thread. */
  static final class Form {
    final Schema schema;
    final List<LogicalType> types;

    /** By position, the folded name of the source's field. */
    final List<String> fields;

    private final EvolvedRows rows;
    private final Map<String, Integer> positions = new HashMap<>();
    private final List<RowData.FieldGetter> getters = new ArrayList<>();

    Form(Schema schema, ChangeTopics topics) {
      this.schema = schema;
      this.rows = new EvolvedRows(schema, schema, schema);
      this.types = rows.rowType().getChildren();
      this.fields = schema.columns().stream().map(column -> topics.fieldOf(column.name())).toList();
      for (NestedField column : schema.columns()) {
        int position = getters.size();
        positions.put(column.name(), position);
        getters.add(RowData.createFieldGetter(types.get(position).copy(true), position));
      }
    }

    /** That of a shape's rows, which have some of the declared columns. */
    static Form of(RowShape shape, Schema declared, ChangeTopics topics) {
      List<NestedField> columns =
          shape.rowColumns().stream()
              .map(column -> declared.asStruct().field(column.name()))
              .toList();
      return new Form(new Schema(columns), topics);
    }
  }

  @Nullable Object get(int position) {
    return form.getters.get(position).getFieldOrNull(data);
  }

  /** Null too if it has no such column. */
  @Nullable Object get(String column) {
    Integer position = form.positions.get(column);
    return position == null ? null : get(position);
  }

  Set<String> fieldsAt(List<Integer> positions) {
    return positions.stream().map(form.fields::get).collect(Collectors.toSet());
  }

  /** Whether it removes its key's row, or ends its interval. */
  boolean isDelete() {
    String kind = String.valueOf(get(History.CHANGE));
    return data.getRowKind() == RowKind.DELETE
        || kind.equals(History.DELETE)
        || kind.equals(History.TOMBSTONE);
  }

  KafkaCoordinates place() {
    return KafkaCoordinates.of(this::get);
  }

  /** A text that rows share if they have the same values in these columns. */
  String textOf(List<Column> columns) {
    StringBuilder text = new StringBuilder();
    for (Column column : columns) {
      Object value = get(column.name());
      String part = value instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(value);
      text.append(part.length()).append(':').append(part);
    }
    return text.toString();
  }

  /** Its value in a column of another form, as wide as that has it. Null if it does not fit. */
  @Nullable Object valueFor(Form other, int position) {
    Schema one = new Schema(other.schema.columns().get(position));
    try {
      RowData row = new EvolvedRows(form.schema, one, one).arrange(data);
      return RowData.createFieldGetter(other.types.get(position).copy(true), 0).getFieldOrNull(row);
    } catch (TableConflictException e) {
      return null;
    }
  }

  /** A copy with other values at these positions. */
  RowData with(Map<Integer, Object> values) {
    GenericRowData copy = new GenericRowData(data.getRowKind(), data.getArity());
    for (int position = 0; position < data.getArity(); position++) {
      copy.setField(position, values.containsKey(position) ? values.get(position) : get(position));
    }
    return form.rows.arrange(copy);
  }
}
