package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalPipeline;
import io.tidewater.cli.local.LocalRollback;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.OpenView;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.status.PublishStatus;
import io.tidewater.cli.status.ViewStatus;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.many.TableLookup.Reach;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.jobs.rollback.RollbackPlan;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.upkeep.Rollback;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "publish",
    description = "Show the results of the checks, and publish or discard staged data.")
public final class PublishCommand implements Subcommand {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Mixin private TableOption tableOption;

  @Option(
      names = "--force",
      description =
          "Publish the staged data to main as it is. With --discard, drop it even if Kafka no longer has the records.")
  private boolean force;

  @Option(
      names = "--discard",
      description =
          "Drop the staged data, so that the next run reads it again. Stop the jobs first.")
  private boolean discard;

  @Option(names = "--json", description = "Print the checks as one JSON object.")
  private boolean json;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    if (json && (force || discard)) {
      throw CommandException.badUsage("--json cannot be combined with --force or --discard.");
    }
    LocalPipeline whole = invocation.openAny(file);
    if (whole instanceof OpenView view) {
      return onView(view, invocation);
    }
    OpenPipeline open = Invocation.oneTableOf(whole, tableOption, Reach.CATALOG);
    tableOption.requireOutput(open.pipeline());
    Table table = open.existingTable();
    Terminal terminal = invocation.terminal();
    if (!force && !discard) {
      return show(open.progress(), terminal);
    }
    if (!Staging.isHolding(table)) {
      terminal.result("No data is staged.");
    } else if (!discard) {
      Staging.publish(table);
      terminal.result(
          "Published. Main is at snapshot %d."
              .formatted(open.existingTable().currentSnapshot().snapshotId()));
    } else {
      RollbackPlan rewind =
          LocalRollback.apply(open, RollbackPlan::toPublished, OnHarm.of(force), invocation);
      terminal.result(
          "The staged data was discarded. If it included a backfill or a restate, run that again.");
      LocalRollback.tellOffsets(open, rewind, invocation);
      if (open.progress().backfillAwaitingWindows().isPresent()) {
        terminal.note(
            "The backfilled events remain in the events table. To remove them, use `tidewater rollback` to a snapshot from before the backfill.");
      }
    }
    return ExitCode.DONE;
  }

  private ExitCode onView(OpenView view, Invocation invocation)
      throws IOException, InterruptedException {
    tableOption.requireToName(view.pipeline());
    Table table = view.existingTable();
    Terminal terminal = invocation.terminal();
    if (!force && !discard) {
      ViewStatus status = new ViewStatus(view);
      Publication publication = status.publication().orElseThrow(PublishCommand::noChecks);
      terminal.resultIfRead(
          json ? status.publishJson(publication).toString() : status.publishText(publication));
      return publication.isBlocked() ? ExitCode.FAILED : ExitCode.DONE;
    }
    if (!Staging.isHolding(table)) {
      terminal.result("No data is staged.");
    } else if (!discard) {
      Staging.publish(table);
      terminal.result(
          "Published. Main is at snapshot %d."
              .formatted(view.existingTable().currentSnapshot().snapshotId()));
    } else {
      LocalRollback.rewind(
          view,
          catalog -> Rollback.discardStaged(catalog, view.pipeline().table().name()),
          invocation);
      terminal.result("The staged data was discarded. The next run computes the view afresh.");
    }
    return ExitCode.DONE;
  }

  private static CommandException noChecks() {
    return CommandException.badUsage(
        "The pipeline file has no publish block, so every commit goes to main.");
  }

  private ExitCode show(PipelineProgress progress, Terminal terminal) {
    Publication publication = Publication.of(progress).orElseThrow(PublishCommand::noChecks);
    terminal.resultIfRead(
        json
            ? PublishStatus.json(progress, publication).toString()
            : String.join("\n", PublishStatus.lines(progress, publication)));
    return publication.isBlocked() ? ExitCode.FAILED : ExitCode.DONE;
  }
}
