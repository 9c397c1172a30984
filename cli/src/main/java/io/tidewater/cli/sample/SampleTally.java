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

/** Writes and counts the results of one table, or of none. */
final class SampleTally {
  private final Map<SampleResult, Long> counts = new EnumMap<>(SampleResult.class);

  void write(SampleResult result, JsonGenerator json) throws IOException {
    counts.merge(result, 1L, Long::sum);
    json.writeStringField("result", result.word());
  }

  /** For anything but a row. */
  void write(Decoded decoded, JsonGenerator json) throws IOException {
    if (decoded instanceof Decoded.Dead dead) {
      write(SampleResult.DEAD, dead.reason(), json);
    } else if (decoded instanceof Decoded.Ignored ignored) {
      write(SampleResult.IGNORED, ignored.reason(), json);
    } else if (decoded instanceof Decoded.Stop stop) {
      write(SampleResult.STOP, stop.reason(), json);
    } else {
      write(SampleResult.TRUNCATE, json);
    }
  }

  boolean isEmpty() {
    return counts.isEmpty();
  }

  /** False if a record is dead, or would stop the job. */
  boolean isClean() {
    return !counts.containsKey(SampleResult.DEAD) && !counts.containsKey(SampleResult.STOP);
  }

  String summary() {
    long records = counts.values().stream().mapToLong(Long::longValue).sum();
    return records == 0
        ? "0 records."
        : counts.entrySet().stream()
            .map(count -> count.getKey().word() + " " + count.getValue())
            .collect(Collectors.joining(", ", records + (records == 1 ? " record: " : " records: "), "."));
  }

  private void write(SampleResult result, String reason, JsonGenerator json) throws IOException {
    write(result, json);
    json.writeStringField("reason", reason);
  }
}
