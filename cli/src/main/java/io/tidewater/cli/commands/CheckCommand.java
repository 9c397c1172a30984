package io.tidewater.cli.commands;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.run.EmbeddedJob;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.sample.SamplePrinter;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.formulas.ExpressionTypes;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.operators.avro.AvroEncoding;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.sinks.TableConflictException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "List every mistake in a pipeline file.")
public final class CheckCommand implements Subcommand {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(
      names = "--connect",
      description = "Also try the broker and the catalog, and show what a run would change.")
  private boolean connect;

  @Option(
      names = "--from-savepoint",
      paramLabel = "PATH",
      description =
          "With --connect: see whether the file fits this savepoint, and not the last run's state.")
  private @Nullable Path savepoint;

  @Option(
      names = "--sample",
      paramLabel = "FILE",
      description = "Print the rows and dead letters that these records would give, as JSON lines.")
  private @Nullable Path sample;

  @Option(
      names = "--envelope",
      description = "Each line of the sample is a JSON object with a key, a value and a partition.")
  private boolean envelope;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    if (sample == null && envelope) {
      throw CommandException.badUsage("--envelope requires --sample.");
    }
    if (savepoint != null && !connect) {
      throw CommandException.badUsage("--from-savepoint requires --connect.");
    }
    if (savepoint != null && !Workspace.isComplete(savepoint)) {
      throw CommandException.badUsage(
          savepoint + " is not a savepoint. Give the directory that contains its _metadata file.");
    }
    Terminal terminal = invocation.terminal();
    // With a sample, standard output is for its JSON alone.
    Consumer<String> say = sample == null ? terminal::result : terminal::note;
    PipelineFile read = invocation.read(file);
    ExpressionTypes.check(read.pipeline());
    read.advice().forEach(advice -> say.accept(advice.toString()));
    say.accept(file + " is valid.");
    boolean fits = true;
    if (connect) {
      var open = new OpenPipeline(read, invocation);
      checkTopics(open, say);
      checkRegistry(open.pipeline().source().registry(), say);
      // As in a run, the state matters only once the table fits.
      fits = checkTable(open, say) && checkState(open, invocation.home(), say);
    }
    boolean clean =
        sample == null
            || SamplePrinter.print(
                read,
                ProduceOptions.records(
                    sample, envelope, Set.of(read.pipeline().source().format()), invocation),
                terminal);
    return fits && clean ? ExitCode.DONE : ExitCode.FAILED;
  }

  private boolean checkState(OpenPipeline open, Home home, Consumer<String> say)
      throws IOException, InterruptedException {
    Path state =
        savepoint != null
            ? savepoint
            : Workspace.newestState(home, open.pipeline().name()).orElse(null);
    if (state == null) {
      return true;
    }
    try {
      EmbeddedJob.requireToFit(state, open);
    } catch (TableConflictException e) {
      say.accept(String.valueOf(e.getMessage()));
      return false;
    }
    say.accept("A run would restore Flink's state from " + state + ".");
    return true;
  }

  private static void checkRegistry(@Nullable RegistryAccess registry, Consumer<String> say) {
    if (registry == null) {
      return;
    }
    try {
      new AvroEncoding(registry).probe();
    } catch (UnavailableException e) {
      throw CommandException.failed("Cannot continue: " + e.getMessage(), e);
    }
    say.accept("The schema registry at " + registry.url() + " answers.");
  }

  private static void checkTopics(OpenPipeline open, Consumer<String> say)
      throws IOException, InterruptedException {
    KafkaAccess kafka = open.brokerFor(LeaseTerm.SHORT);
    List<String> sources = open.pipeline().source().topics();

    try (var topics = new Topics(kafka)) {
      for (String topic : sources) {
        int partitions = topics.partitions(topic);
        say.accept(
            partitions == 0
                ? "Warning: Source topic %s does not exist yet. `tidewater produce` creates it."
                    .formatted(topic)
                : "Source topic %s has %s partition%s."
                    .formatted(topic, partitions, partitions == 1 ? "" : "s"));
      }
    }
    checkSideTopic("Dead-letter", open.pipeline().deadLetterTopic(), kafka, sources, say);
    if (open.pipeline().late().usesTopic()) {
      checkSideTopic("Repair", open.pipeline().late().topic(), kafka, sources, say);
    }
  }

  private static void checkSideTopic(
      String kind, String topic, KafkaAccess kafka, List<String> sources, Consumer<String> say) {
    try (var topics = new Topics(kafka)) {
      say.accept(
          topics.partitions(topic) == 0
              ? "A run would create the " + kind.toLowerCase(Locale.ROOT) + " topic " + topic + "."
              : kind + " topic " + topic + " exists.");
    }
    SideTopic.warnings(kafka, topic, sources).forEach(warning -> say.accept("Warning: " + warning));
  }

  private static boolean resolveColumns(OpenPipeline open)
      throws IOException, InterruptedException {
    try {
      return open.resolveColumns();
    } catch (UnavailableException e) {
      throw CommandException.failed(String.valueOf(e.getMessage()), e);
    }
  }

  private static boolean checkTable(OpenPipeline open, Consumer<String> say)
      throws IOException, InterruptedException {
    String table = open.pipeline().target().table().name();
    if (!resolveColumns(open)) {
      say.accept("A run would create table " + table + " once a record gives its columns.");
      return true;
    }
    TableSetup setup = TableSetup.plan(open.pipeline(), open.catalog());
    boolean fits = setup.differences().isEmpty();
    if (!fits) {
      say.accept("Table " + table + " does not fit the pipeline:");
    } else if (setup.changes().isEmpty()) {
      say.accept("Table " + table + " fits, and a run would not alter it.");
    } else {
      say.accept("For table " + table + ", a run would:");
    }
    (fits ? setup.changes() : setup.differences()).forEach(line -> say.accept("  " + line));
    setup.notes().forEach(note -> say.accept("Note: " + note));
    return fits;
  }
}
