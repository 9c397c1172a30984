package io.tidewater.cli.init;

import io.tidewater.cli.init.records.Sample;
import io.tidewater.cli.init.text.PipelineNames;
import io.tidewater.cli.init.text.YamlWriter;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.cli.topic.RecordInput;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Infers a pipeline file from a sample. */
public final class PipelineInference {
  private PipelineInference() {}

  /**
   * Prints the file as the result, and the lines that it skipped as notes.
   *
   * @throws CommandException if the sample cannot be read, or has no record to learn from
   */
  public static void print(RecordInput input, Terminal terminal) throws IOException {
    var sample = new Sample(input);
    PipelineNames names = PipelineNames.ofFile(String.valueOf(input.path().getFileName()));
    ProtobufDraft protobuf = ProtobufDraft.of(sample, names).orElse(null);
    if (protobuf != null) {
      var yaml = new YamlWriter();
      protobuf.write(yaml);
      terminal.note(protobuf.needs());
      terminal.result(yaml.text());
      return;
    }
    Optional<ManyTablesDraft> many = ManyTablesDraft.of(sample, names);
    Optional<PipelineDraft> merged =
        many.flatMap(tables -> PlainDraft.merging(sample, tables.topics(), names));
    PipelineDraft draft =
        merged.or(() -> many).orElseGet(() -> PipelineDraft.ofOneTable(sample, names));
    List<Sample> parts =
        many.filter(unused -> merged.isEmpty())
            .map(ManyTablesDraft::samples)
            .orElse(List.of(sample));
    Sample.faultsOf(parts).forEach(terminal::note);
    if (draft.isEmpty()) {
      throw CommandException.failed(
          "Found no record with a field for a column in %s. A sample is JSON objects, one to a line or in an array. Protobuf needs --envelope, with each value in value_base64."
              .formatted(input.name()));
    }
    var yaml = new YamlWriter();
    yaml.comment(0, "Inferred from " + Sample.extentOf(parts) + ".");
    yaml.comment(0, "Check the key and the types: a sample shows only what it holds.");
    yaml.comment(0, "`tidewater check PIPELINE --sample FILE` shows the rows that this gives.");
    yaml.gap();
    draft.write(yaml);
    terminal.result(yaml.text());
  }
}
