package io.tidewater.cli.commands;

import io.tidewater.cli.check.ConnectedChecks;
import io.tidewater.cli.check.ViewCheck;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.OpenTables;
import io.tidewater.cli.local.OpenView;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.sample.RoutedSamplePrinter;
import io.tidewater.cli.sample.SamplePrinter;
import io.tidewater.cli.sample.SampleTopics;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.many.TableLookup;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.many.PipelineDefinition;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.ViewFile;
import io.tidewater.jobs.pipeline.yaml.formulas.ExpressionTypes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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

  @Option(
      names = "--topic",
      paramLabel = "TOPIC",
      description = "With --sample: the topic that its records are from.")
  private @Nullable String topic;

  @Mixin private TableOption tableOption;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    if (sample == null && envelope) {
      throw CommandException.badUsage("--envelope requires --sample.");
    }
    if (sample == null && topic != null) {
      throw CommandException.badUsage("--topic requires --sample.");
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
    PipelineDefinition read = invocation.readAny(file);
    if (read instanceof PipelineDefinition.View view) {
      return checkView(view.file(), invocation);
    }
    if (read instanceof TableSet set) {
      ExpressionTypes.checkAll(set.entries());
      requireToName(set);
    } else {
      Pipeline pipeline = ((PipelineDefinition.OneTable) read).file().pipeline();
      ExpressionTypes.checkAll(List.of(pipeline));
      tableOption.requireToName(pipeline);
    }
    read.advice().forEach(advice -> say.accept(advice.toString()));
    say.accept(file + " is valid.");
    boolean fits = !connect || fits(read, invocation, say);
    boolean clean = sample == null || printSample(read, sample, invocation);
    return fits && clean ? ExitCode.DONE : ExitCode.FAILED;
  }

  /** A query means nothing without its tables, so this always reads the catalog. */
  private ExitCode checkView(ViewFile view, Invocation invocation)
      throws IOException, InterruptedException {
    if (sample != null) {
      throw CommandException.badUsage(
          "--sample is not for a view, which reads tables and not records.");
    }
    tableOption.requireToName(view.pipeline());
    var check =
        new ViewCheck(
            new OpenView(view, invocation),
            invocation.home(),
            savepoint,
            invocation.terminal()::result);
    return check.fits(file) ? ExitCode.DONE : ExitCode.FAILED;
  }

  /** Without the catalog, any name will do that a placeholder could give. */
  private void requireToName(TableSet set) {
    List<String> known =
        TableLookup.plan(set, List.of(), Set.of()).routes().stream()
            .flatMap(route -> set.tablesOf(route).stream())
            .toList();
    String name = tableOption.name().orElse(null);
    if (name != null && !connect && !known.contains(name) && !set.mayName(name)) {
      throw TableLookup.unknown(name, known);
    }
  }

  private boolean fits(PipelineDefinition read, Invocation invocation, Consumer<String> say)
      throws IOException, InterruptedException {
    var checks = new ConnectedChecks(invocation.home(), savepoint, say);
    return read instanceof TableSet set
        ? checks.fit(new OpenTables(set, invocation), tableOption)
        : checks.fit(new OpenPipeline(((PipelineDefinition.OneTable) read).file(), invocation));
  }

  private boolean printSample(PipelineDefinition read, Path records, Invocation invocation)
      throws IOException {
    if (read instanceof TableSet set) {
      var topics = new SampleTopics(set, topic);
      // Among formats of both kinds, the sample may be of a topic that is not Avro.
      Set<Pipeline.Format> formats = topics.formats();
      return RoutedSamplePrinter.print(
          set,
          topics,
          tableOption.name(),
          formats.stream().noneMatch(format -> format.encoding().isText())
              ? ProduceOptions.records(records, envelope, formats, invocation)
              : invocation.input(records, envelope),
          invocation.terminal());
    }
    PipelineFile one = ((PipelineDefinition.OneTable) read).file();
    Pipeline.Source source = one.pipeline().source();
    if (topic != null && !source.topics().contains(topic)) {
      throw CommandException.badUsage(
          "--topic %s is not one of the source topics: %s."
              .formatted(topic, String.join(", ", source.topics())));
    }
    return SamplePrinter.print(
        one,
        topic == null ? source.topics().get(0) : topic,
        ProduceOptions.records(records, envelope, Set.of(source.format()), invocation),
        invocation.terminal());
  }
}
