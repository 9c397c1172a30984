package io.tidewater.cli.sample;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.cli.topic.RecordInput;
import io.tidewater.jobs.decoding.SampleDecoder;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.decode.Decoded;
import java.io.IOException;

/** Prints what becomes of each record of a sample, as one JSON line. */
public final class SamplePrinter {
  private SamplePrinter() {}

  /** Prints the records and a summary. False if one is dead, or would stop the job. */
  public static boolean print(
      PipelineFile file, String topic, RecordInput sample, Terminal terminal) throws IOException {
    var decoder = new SampleDecoder(file);
    var table = new TablePreview(file.pipeline());
    try (JsonGenerator json = terminal.json()) {
      var lines = new SampleLines(json);
      sample.forEach(
          (message, line) -> {
            Decoded decoded = decoder.decode(lines.next(message, topic, line));
            table.tally().countRecord();
            lines.write(decoded, part -> table.write(part, decoder, message, json));
            return true;
          });
      lines.requireAny(sample);
    }
    table.warnings().forEach(terminal::note);
    terminal.note(table.tally().summary());
    return table.tally().isClean();
  }
}
