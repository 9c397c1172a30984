package io.tidewater.cli.commands;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalPipeline;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.OpenTables;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.status.StatusText;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.cli.topic.FileSource;
import io.tidewater.cli.topic.InputFile;
import io.tidewater.jobs.backfill.Backfill;
import io.tidewater.jobs.backfill.BackfillSource;
import io.tidewater.jobs.backfill.TableSource;
import io.tidewater.jobs.bans.FormerNames;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.many.TableLookup.Reach;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "backfill",
    description = "Load history that Kafka no longer has, from a table or a file.")
public final class BackfillCommand implements Subcommand {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Mixin private TableOption tableOption;

  @Option(
      names = "--source-table",
      paramLabel = "NAME",
      description = "A table in the pipeline's catalog, with its namespace.")
  private @Nullable String sourceTable;

  @Option(
      names = "--source-file",
      paramLabel = "FILE",
      description = "A file of JSON records, or - for standard input.")
  private @Nullable Path sourceFile;

  @Option(names = "--envelope", description = "Each line of the file has a record's key and value.")
  private boolean envelope;

  @Option(names = "--allow-repeats", description = Backfill.ALLOW_REPEATS)
  private boolean allowRepeats;

  @Option(names = "--force", description = Backfill.FORCE)
  private boolean force;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    if ((sourceTable == null) == (sourceFile == null) || (envelope && sourceFile == null)) {
      throw CommandException.badUsage(
          "Give either --source-table NAME or --source-file FILE. Only a file takes --envelope.");
    }
    LocalPipeline whole = invocation.openWithTopics(file);
    OpenPipeline open = Invocation.oneTableOf(whole, tableOption, Reach.BROKERS);
    if (whole instanceof OpenTables tables) {
      FormerNames.carryBansOver(tables.set(), tables.catalog());
    }
    String name = JobRole.BACKFILL.nameIn(open.pipeline().name());
    open.connections().lock(name);
    open.requireTableToFit();
    BackfillSource source =
        sourceFile == null
            ? TableSource.in(open.catalog(), Objects.requireNonNull(sourceTable))
            : FileSource.of(
                invocation.closeAtEnd(
                    InputFile.check(invocation.input(sourceFile, envelope), invocation.home())));

    // For the dead letters.
    open.brokerFor(LeaseTerm.LONG);
    Terminal terminal = invocation.terminal();
    Backfill.Outcome outcome =
        Backfill.run(
            open.pipeline(),
            source,
            allowRepeats ? Backfill.Repeats.LOAD : Backfill.Repeats.REFUSE,
            OnHarm.of(force),
            new Workspace(invocation.home(), name).scratch(),
            terminal::note);

    terminal.result(outcome.text() + StatusText.heldBack(open.progress()));
    return ExitCode.DONE;
  }
}
