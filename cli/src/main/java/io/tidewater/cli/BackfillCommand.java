package io.tidewater.cli;

import io.tidewater.cli.backfill.FileSource;
import io.tidewater.cli.backfill.TableSource;
import io.tidewater.cli.broker.Stay;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.status.StatusText;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.cli.topic.InputFile;
import io.tidewater.jobs.Backfill;
import io.tidewater.jobs.BackfillSource;
import io.tidewater.jobs.Counts;
import io.tidewater.jobs.Standing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "backfill",
    description = "Load history that Kafka no longer has, from a table or a file.")
final class BackfillCommand implements Subcommand {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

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

  @Option(
      names = "--allow-repeats",
      description =
          "Load it even if it shares records with an earlier source, and rows have no key.")
  private boolean allowRepeats;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    if ((sourceTable == null) == (sourceFile == null) || (envelope && sourceFile == null)) {
      throw CommandException.badUsage(
          "Give either --source-table NAME or --source-file FILE. Only a file takes --envelope.");
    }
    OpenPipeline open = invocation.open(file);
    String name = open.pipeline().name() + " backfill";
    open.lock(name);
    open.requireTableToFit();
    BackfillSource source =
        sourceFile == null
            ? new TableSource(load(open, Objects.requireNonNull(sourceTable)))
            : FileSource.of(
                invocation.closeAtEnd(
                    InputFile.check(invocation.input(sourceFile, envelope), invocation.home())));
    if (!open.hasColumns()) {
      throw CommandException.failed(
          "The pipeline file has no columns, and its table does not exist yet. `tidewater run` creates it.");
    }
    // For the dead letters.
    open.brokerFor(Stay.LONG);
    Terminal terminal = invocation.terminal();
    Backfill.Outcome outcome =
        Backfill.run(
            open.pipeline(),
            source,
            allowRepeats ? Backfill.Repeats.LOAD : Backfill.Repeats.REFUSE,
            new Workspace(invocation.home(), name).scratch(),
            terminal::note);

    Standing standing = open.standing();
    if (outcome.skipped() > 0) {
      terminal.note(
          String.format(
              Locale.ROOT,
              "An earlier backfill had loaded %,d of these records.",
              outcome.skipped()));
    }
    if (outcome.counts().getOrDefault(Counts.DEAD, 0L) > 0) {
      terminal.note(
          "Some records are dead letters. `tidewater peek` with `dead` shows why. Mend the pipeline file and backfill again, or backfill those records once mended.");
    }
    if (standing.staged().backfillAwaitingWindows().isPresent()) {
      terminal.note(
          "Some events are in windows that have not closed. Once they have, `tidewater repair` adds them.");
    }
    terminal.result(
        "Backfilled table %s: %s.%s"
            .formatted(
                open.pipeline().table().name(),
                StatusText.backfill(outcome.counts()),
                StatusText.heldBack(standing)));
    return ExitCode.DONE;
  }

  private static Table load(OpenPipeline open, String name) throws InterruptedException {
    if (!name.matches("[^.]+(\\.[^.]+)++")) {
      throw CommandException.badUsage(
          "--source-table takes a name with its namespace, such as shop.old_orders.");
    }
    try {
      return open.catalog().loadTable(TableIdentifier.parse(name));
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      throw CommandException.badUsage("The pipeline's catalog has no table " + name + ".");
    }
  }
}
