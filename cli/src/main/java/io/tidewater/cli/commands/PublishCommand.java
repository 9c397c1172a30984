package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalRollback;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.status.PublishStatus;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.OutputClosedException;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.jobs.rollback.RollbackPlan;
import io.tidewater.sinks.Staging;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "publish",
    description = "Show the checks before main, and publish or discard what they hold back.")
public final class PublishCommand implements Subcommand {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(
      names = "--force",
      description =
          "Move main to the data that is held back, as it is. With --discard, drop it even if Kafka no longer has the records.")
  private boolean force;

  @Option(
      names = "--discard",
      description = "Drop that data, so that the next run reads it again. Stop the jobs first.")
  private boolean discard;

  @Option(names = "--json", description = "Print the checks as one JSON object.")
  private boolean json;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    if (json && (force || discard)) {
      throw CommandException.badUsage("--json goes with neither --force nor --discard.");
    }
    OpenPipeline open = invocation.open(file);
    Table table = open.existingTable();
    Terminal terminal = invocation.terminal();
    if (!force && !discard) {
      return show(open.progress(), terminal);
    }
    if (!Staging.isHolding(table)) {
      terminal.result("Nothing is held back.");
    } else if (!discard) {
      Staging.publish(table);
      terminal.result(
          "Published. Main is at snapshot %d."
              .formatted(open.existingTable().currentSnapshot().snapshotId()));
    } else {
      RollbackPlan rewind =
          LocalRollback.apply(open, RollbackPlan::toPublished, OnHarm.of(force), invocation);
      terminal.result(
          "The data that was held back is discarded. A backfill or a restatement among it must be run again.");
      LocalRollback.tellOffsets(open, rewind, invocation);
      if (open.progress().backfillAwaitingWindows().isPresent()) {
        terminal.note(
            "The events of a backfill stay, and await their windows. To be rid of them, use `tidewater rollback` to before it.");
      }
    }
    return ExitCode.DONE;
  }

  private ExitCode show(PipelineProgress progress, Terminal terminal) {
    Publication publication =
        Publication.of(progress)
            .orElseThrow(
                () ->
                    CommandException.badUsage(
                        "The pipeline file has no publish block, so every commit goes to main."));
    try {
      terminal.result(
          json
              ? PublishStatus.json(progress, publication).toString()
              : String.join("\n", PublishStatus.lines(progress, publication)));
    } catch (OutputClosedException readerLeft) {
      // The verdict stands, however much of it was read.
    }
    return publication.isBlocked() ? ExitCode.FAILED : ExitCode.DONE;
  }
}
