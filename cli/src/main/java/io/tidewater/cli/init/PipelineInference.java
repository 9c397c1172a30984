package io.tidewater.cli.init;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.cli.topic.RecordInput;
import java.io.IOException;

/** Infers a pipeline file from a sample. */
public final class PipelineInference {
  // Heartbeats and schema messages may come before the first change.
  private static final int RECORDS_TO_TELL_THE_FORMAT = 200;

  private PipelineInference() {}

  /**
   * Prints the file as the result, and the lines that it skipped as notes.
   *
   * @throws CommandException if the sample cannot be read, or has no record to learn from
   */
  public static void print(RecordInput input, Terminal terminal) throws IOException {
    var sample = new Sample(input);
    PipelineDraft draft =
        draft(sample, PipelineNames.ofFile(String.valueOf(input.path().getFileName())));
    sample.faults().forEach(terminal::note);
    if (draft.isEmpty()) {
      throw CommandException.failed(
          "Found no record with a field for a column in %s. A sample is JSON objects, one to a line or in an array."
              .formatted(input.name()));
    }
    var yaml = new YamlWriter();
    yaml.comment(0, "Inferred from " + sample.extent() + ".");
    yaml.comment(0, "Check the key and the types: a sample shows only what it holds.");
    yaml.comment(0, "`tidewater check PIPELINE --sample FILE` shows the rows that this gives.");
    yaml.gap();
    draft.write(yaml);
    terminal.result(yaml.text());
  }

  private static PipelineDraft draft(Sample sample, PipelineNames names) {
    if (sample.beginsWithAny(RECORDS_TO_TELL_THE_FORMAT, ChangeDraft::isChange)) {
      return new ChangeDraft(sample);
    }
    var records = new JsonRecords(sample);
    return FlatDraft.fits(records)
        ? new FlatDraft(records, names, sample.showsKafkaKeys())
        : new PlainDraft(records, names);
  }
}
