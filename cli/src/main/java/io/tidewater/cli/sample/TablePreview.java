package io.tidewater.cli.sample;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.cli.topic.InputRecord;
import io.tidewater.jobs.decoding.GenericValues;
import io.tidewater.jobs.decoding.SampleDecoder;
import io.tidewater.jobs.json.JsonValues;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.decode.Decoded;
import java.io.IOException;
import java.util.List;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;

/** Writes what one table makes of a sample's records. */
final class TablePreview {
  private final SampleFields fields;
  private final EmptyColumns emptyColumns;
  private final SampleTally tally = new SampleTally();

  TablePreview(Pipeline pipeline) {
    this.fields = new SampleFields(pipeline.source().format());
    this.emptyColumns = new EmptyColumns(pipeline, fields);
  }

  SampleTally tally() {
    return tally;
  }

  List<String> warnings() {
    return emptyColumns.warnings();
  }

  /** Writes the fields of the record's JSON object that give its result. */
  void write(Decoded decoded, SampleDecoder preview, InputRecord message, JsonGenerator json)
      throws IOException {
    if (decoded instanceof Decoded.Row row) {
      writeRow(row, preview, message, json);
    } else {
      tally.write(decoded, json);
    }
  }

  private void writeRow(
      Decoded.Row row, SampleDecoder preview, InputRecord message, JsonGenerator json)
      throws IOException {
    Types.StructType columns = preview.schemaOf(row).asStruct();
    GenericRecord values = GenericValues.of(columns, row.row());
    if (row.row().getRowKind() == RowKind.DELETE) {
      tally.write(SampleResult.DELETE, json);
      json.writeObjectFieldStart("key");
      for (String name : preview.key()) {
        json.writeFieldName(name);
        JsonValues.write(json, columns.fieldType(name), values.getField(name));
      }
      json.writeEndObject();
      return;
    }
    fields.add(message, values);
    emptyColumns.add(values);
    tally.write(SampleResult.ROW, json);
    json.writeFieldName("row");
    JsonValues.write(json, columns, values);
    writeNames("unchanged", row.unchanged(), columns, json);
    writeNames("absent", row.absent(), columns, json);
  }

  private static void writeNames(
      String field, List<Integer> positions, Types.StructType columns, JsonGenerator json)
      throws IOException {
    if (!positions.isEmpty()) {
      json.writeArrayFieldStart(field);
      for (int position : positions) {
        json.writeString(columns.fields().get(position).name());
      }
      json.writeEndArray();
    }
  }
}
