package io.tidewater.cli.sample;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.operators.decode.Decoded;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes and counts the results of one table, or of none. */
final class SampleTally {
  private final Map<SampleResult, Long> counts = new EnumMap<>(SampleResult.class);

  private long records;

  /** A record may have several results, one for each of its rows. */
  void countRecord() {
    records++;
  }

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

    return records == 0
        ? "0 records."
        : counts.entrySet().stream()
            .map(count -> count.getKey().word() + " " + count.getValue())
            .collect(
                Collectors.joining(
                    ", ", records + (records == 1 ? " record: " : " records: "), "."));
  }

  private void write(SampleResult result, String reason, JsonGenerator json) throws IOException {
    write(result, json);
    json.writeStringField("reason", reason);
  }
}
