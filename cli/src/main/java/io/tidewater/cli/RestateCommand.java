package io.tidewater.cli;

import io.tidewater.cli.home.HeldLock;
import io.tidewater.cli.run.EmbeddedJob;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.status.StatusText;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.Restate;
import io.tidewater.sinks.TableConflictException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "restate",
    description = "Recompute a rollup's closed windows from its events table.")
final class RestateCommand implements Subcommand {
  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(
      names = "--from",
      required = true,
      paramLabel = "INSTANT",
      description = "The start of the range, such as 2026-03-02T00:00:00Z.")
  private String from;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "INSTANT",
      description = "Its end, which is not in it. Windows that overlap the range are recomputed.")
  private String to;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    Instant start = Instants.of("--from", from);
    Instant end = Instants.of("--to", to);
    if (!start.isBefore(end)) {
      throw CommandException.badUsage("--from must be before --to.");
    }
    OpenPipeline open = invocation.open(file);
    if (open.pipeline().rollup() != null) {
      open.existingTable();
    }
    open.resolveColumnsFromTable();
    String name = open.pipeline().name() + " restate";
    open.lock(name);
    Restate.Outcome outcome =
        Restate.run(open.pipeline(), start, end, new Workspace(invocation.home(), name).scratch());
    Terminal terminal = invocation.terminal();
    dropStateOfOtherAggregates(open, invocation);
    if (outcome.leftOpen()) {
      terminal.note(
          "The range reaches windows that have not closed. Those are left to the live job.");
    }
    terminal.result(
        String.format(
            Locale.ROOT,
            "Restated %,d rows of table %s, and removed %,d.%s",
            outcome.written(),
            open.pipeline().table().name(),
            outcome.removed(),
            StatusText.heldBack(open.standing())));
    return ExitCode.DONE;
  }

  private static void dropStateOfOtherAggregates(OpenPipeline open, Invocation invocation)
      throws IOException, InterruptedException {
    String live = open.pipeline().name();
    try (HeldLock stopped = invocation.home().tryLockPipeline(live).orElse(null)) {
      var jobs =
          new LocalJobs(
              open.pipeline(),
              open.pipeline().catalog().equals(invocation.home().catalog()),
              invocation.home(),
              invocation.terminal());
      if (stopped == null || jobs.mayBeRunning(SideJob.REPAIR.command())) {
        invocation
            .terminal()
            .note(
                "If the aggregates have changed, restart the pipeline's jobs with this file, and the live one with --from-table.");
      }
      if (stopped == null) {
        return;
      }
      Workspace workspace = new Workspace(invocation.home(), live);
      Optional<Path> state = workspace.keepNewestState();
      try {
        if (state.isPresent()) {
          EmbeddedJob.requireToFit(state.get(), open.pipeline(), open.catalog());
        }
      } catch (TableConflictException misfit) {
        workspace.dropState();
        invocation
            .terminal()
            .note(
                "The checkpoints were of another pipeline file, so the next run resumes from the table.");
      }
    }
  }
}
