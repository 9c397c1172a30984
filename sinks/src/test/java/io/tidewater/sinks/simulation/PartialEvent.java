package io.tidewater.sinks.simulation;

import static org.apache.iceberg.types.Types.NestedField.optional;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.internal.write.TableWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/**
 * Some values of a key, a delete of it, or a truncate of all.
 *
 * @param values by the name of a column or of a field of {@code _extra}; each may be null
 */
record PartialEvent(Kind kind, Event.Key key, long version, Map<String, Object> values)
    implements Logged {
  static final Schema SCHEMA =
      TypeUtil.join(
          Event.SCHEMA,
          new Schema(
              optional(6, "note", Types.StringType.get()),
              optional(7, "_extra", Types.StringType.get())));
  static final List<String> COLUMNS = List.of("day", "value", "note");
  static final List<String> FIELDS = List.of("x", "y");
  private static final int FIRST_COLUMN = 3;

  enum Kind {
    VALUES,
    DELETE,
    TRUNCATE
  }

  @Override
  public RowData toRow() {
    String extra =
        FIELDS.stream()
            .filter(values::containsKey)
            .map(name -> "\"%s\":%s".formatted(name, values.get(name)))
            .collect(Collectors.joining(","));
    return GenericRowData.of(
        StringData.fromString(key.region()),
        key.id(),
        version,
        values.get("day"),
        StringData.fromString((String) values.get("value")),
        // What an event does not carry must not be read.
        StringData.fromString((String) values.getOrDefault("note", "absent")),
        extra.isEmpty() ? null : StringData.fromString("{" + extra + "}"));
  }

  @Override
  public void sendTo(TableWriter writer) {
    List<Integer> absent =
        COLUMNS.stream()
            .filter(name -> !values.containsKey(name))
            .map(name -> FIRST_COLUMN + COLUMNS.indexOf(name))
            .toList();
    if (kind == Kind.TRUNCATE) {
      writer.truncate(toRow());
    } else if (kind == Kind.DELETE) {
      writer.delete(toRow(), Change.DECLARED_SCHEMA);
    } else if (absent.isEmpty()) {
      writer.upsert(toRow(), Change.DECLARED_SCHEMA);
    } else {
      writer.partial(toRow(), Change.DECLARED_SCHEMA, absent);
    }
  }
}
