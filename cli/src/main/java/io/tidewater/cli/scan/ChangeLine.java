package io.tidewater.cli.scan;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.jobs.json.JsonValues;
import io.tidewater.sinks.TableChanges;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** The form in which a change of rows with these columns is printed. */
public record ChangeLine(Types.StructType columns, List<String> key) {
  static String opOf(TableChanges.RowChange change) {
    return change.before() == null ? "insert" : change.after() == null ? "delete" : "update";
  }

  /** Writes one JSON object, and ends its line. */
  public void write(TableChanges.RowChange change, JsonGenerator json) throws IOException {
    Record row = Objects.requireNonNull(change.after() == null ? change.before() : change.after());
    json.writeStartObject();
    json.writeStringField("op", opOf(change));
    json.writeObjectFieldStart("key");
    for (String name : key) {
      NestedField column = columns.field(name);
      json.writeFieldName(name);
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
