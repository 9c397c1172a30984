package io.tidewater.cli.sample;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.cli.topic.InputRecord;
import io.tidewater.cli.topic.RecordInput;
import io.tidewater.jobs.decoding.GenericValues;
import io.tidewater.jobs.decoding.SampleDecoder;
import io.tidewater.jobs.json.JsonValues;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;

/** Prints what becomes of each record of a sample, as one JSON line. */
public final class SamplePrinter {
  private final SampleDecoder preview;
  private final Pipeline pipeline;
  private final JsonGenerator json;
  private final SampleFields fields;
  private final EmptyColumns emptyColumns;
  private final Map<Result, Long> counts = new EnumMap<>(Result.class);
  private final Map<Integer, Long> offsets = new HashMap<>();
  private final long now = System.currentTimeMillis();
  private long records;

  private enum Result {
    ROW,
    DELETE,
    TRUNCATE,
    IGNORED,
    DEAD,
    STOP;

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private SamplePrinter(PipelineFile file, JsonGenerator json) {
    this.preview = new SampleDecoder(file);
    this.pipeline = file.pipeline();
    this.json = json;
    this.fields = new SampleFields(pipeline.source().format());
    this.emptyColumns = new EmptyColumns(pipeline, fields);
  }

  /** Prints the records and a summary. False if one is dead, or would stop the job. */
  public static boolean print(PipelineFile file, RecordInput sample, Terminal terminal)
      throws IOException {
    SamplePrinter printer;
    try (JsonGenerator json = terminal.json()) {
      printer = new SamplePrinter(file, json);
      sample.forEach(printer::visit);
    }
    if (printer.records == 0) {
      throw CommandException.failed("Found no record in " + sample.name() + ".");
    }
    printer.emptyColumns.warnings().forEach(terminal::note);
    terminal.note(printer.summary());
    return !printer.counts.containsKey(Result.DEAD) && !printer.counts.containsKey(Result.STOP);
  }

  private boolean visit(InputRecord message, long line) throws IOException {
    int partition = Objects.requireNonNullElse(message.partition(), 0);
    long offset = offsets.merge(partition, 1L, Long::sum) - 1;
    String topic = pipeline.source().topics().get(0);
    Decoded decoded =
        preview.decode(
            new KafkaRecord(
                topic,
                partition,
                offset,
                0,
                now,
                message.key(),
                message.value(),
                null,
                message.headers()));
    if (decoded instanceof Decoded.Wait wait) {
      throw CommandException.failed("Cannot decode line " + line + ": " + wait.reason());
    }
    json.writeStartObject();
    json.writeNumberField("record", ++records);
    json.writeNumberField("line", line);
    write(decoded, message);
    json.writeEndObject();
    json.writeRaw('\n');
    return true;
  }

  private void write(Decoded decoded, InputRecord message) throws IOException {
    if (decoded instanceof Decoded.Row row) {
      writeRow(row, message);
    } else if (decoded instanceof Decoded.Dead dead) {
      writeResult(Result.DEAD, dead.reason());
    } else if (decoded instanceof Decoded.Ignored ignored) {
      writeResult(Result.IGNORED, ignored.reason());
    } else if (decoded instanceof Decoded.Stop stop) {
      writeResult(Result.STOP, stop.reason());
    } else {
      writeResult(Result.TRUNCATE);
    }
  }

  private void writeRow(Decoded.Row row, InputRecord message) throws IOException {
    Types.StructType columns = preview.schemaOf(row).asStruct();
    GenericRecord values = GenericValues.of(columns, row.row());
    if (row.row().getRowKind() == RowKind.DELETE) {
      writeResult(Result.DELETE);
      json.writeObjectFieldStart("key");
      for (String name : preview.key()) {
        json.writeFieldName(name);
        JsonValues.write(json, columns.fieldType(name), values.getField(name));
      }
      json.writeEndObject();
      return;
    }
    fields.add(message.value(), values);
    emptyColumns.add(values);
    writeResult(Result.ROW);
    json.writeFieldName("row");
    JsonValues.write(json, columns, values);
    if (!row.unchanged().isEmpty()) {
      json.writeArrayFieldStart("unchanged");
      for (int position : row.unchanged()) {
        json.writeString(columns.fields().get(position).name());
      }
      json.writeEndArray();
    }
  }

  private void writeResult(Result result, String reason) throws IOException {
    writeResult(result);
    json.writeStringField("reason", reason);
  }

  private void writeResult(Result result) throws IOException {
    counts.merge(result, 1L, Long::sum);
    json.writeStringField("result", result.word());
  }

  private String summary() {
    return counts.entrySet().stream()
        .map(count -> count.getKey().word() + " " + count.getValue())
        .collect(
            Collectors.joining(", ", records + (records == 1 ? " record: " : " records: "), "."));
  }
}
