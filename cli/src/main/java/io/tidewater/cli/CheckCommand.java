package io.tidewater.cli;

import io.tidewater.cli.broker.Stay;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.pipeline.PipelineFile;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.operators.side.SideTopic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "List every mistake in a pipeline file.")
final class CheckCommand implements Subcommand {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(
      names = "--connect",
      description = "Also try the broker and the catalog, and show what a run would change.")
  private boolean connect;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    Terminal terminal = invocation.terminal();
    PipelineFile read = invocation.read(file);
    read.advice().forEach(advice -> terminal.result(advice.toString()));
    terminal.result(file + " is valid.");
    if (!connect) {
      return ExitCode.DONE;
    }
    var open = new OpenPipeline(read, invocation);
    checkTopics(open, terminal);
    return checkTable(open, terminal);
  }

  private static void checkTopics(OpenPipeline open, Terminal terminal)
      throws IOException, InterruptedException {
    KafkaAccess kafka = open.brokerFor(Stay.SHORT);
    List<String> sources = open.pipeline().source().topics();

    try (var topics = new Topics(kafka)) {
      for (String topic : sources) {
        int partitions = topics.partitions(topic);
        terminal.result(
            partitions == 0
                ? "Warning: Source topic %s does not exist yet. `tidewater produce` creates it."
                    .formatted(topic)
                : "Source topic %s has %s partition%s."
                    .formatted(topic, partitions, partitions == 1 ? "" : "s"));
      }
    }
    checkSideTopic("Dead-letter", open.pipeline().deadLetterTopic(), kafka, sources, terminal);
    if (open.pipeline().late().usesTopic()) {
      checkSideTopic("Repair", open.pipeline().late().topic(), kafka, sources, terminal);
    }
  }

  private static void checkSideTopic(
      String kind, String topic, KafkaAccess kafka, List<String> sources, Terminal terminal) {
    try (var topics = new Topics(kafka)) {
      terminal.result(
          topics.partitions(topic) == 0
              ? "A run would create the " + kind.toLowerCase(Locale.ROOT) + " topic " + topic + "."
              : kind + " topic " + topic + " exists.");
    }
    SideTopic.warnings(kafka, topic, sources)
        .forEach(warning -> terminal.result("Warning: " + warning));
  }

  private static ExitCode checkTable(OpenPipeline open, Terminal terminal)
      throws InterruptedException {
    TableSetup setup = TableSetup.plan(open.pipeline(), open.catalog());
    String table = open.pipeline().table().name();
    boolean fits = setup.differences().isEmpty();
    if (!fits) {
      terminal.result("Table " + table + " does not fit the pipeline:");
    } else if (setup.changes().isEmpty()) {
      terminal.result("Table " + table + " fits, and a run would not alter it.");
    } else {
      terminal.result("For table " + table + ", a run would:");
    }
    (fits ? setup.changes() : setup.differences()).forEach(line -> terminal.result("  " + line));
    setup.notes().forEach(note -> terminal.result("Note: " + note));
    return fits ? ExitCode.DONE : ExitCode.FAILED;
  }
}
