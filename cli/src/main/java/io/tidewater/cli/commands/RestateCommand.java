package io.tidewater.cli.commands;

import io.tidewater.cli.home.HeldLock;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalErasureHost;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.run.EmbeddedJob;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.status.StatusText;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.many.TableLookup.Reach;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.restate.Restate;
import io.tidewater.jobs.restate.RestateOptions;
import io.tidewater.sinks.TableConflictException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "restate",
    description = "Recompute a rollup's closed windows from its events table.")
public final class RestateCommand implements Subcommand {
  @Mixin private RestateOptions options;

  @Mixin private TableOption tableOption;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    Restate.Range range = options.range();
    OpenPipeline open = invocation.open(options.file(), tableOption, Reach.CATALOG);
    open.resolveColumnsFromTable();
    String name = JobRole.RESTATE.nameIn(open.pipeline().name());
    open.connections().lock(name);
    Restate.Outcome outcome =
        Restate.run(
            open.pipeline(),
            range,
            options.onHarm(),
            new Workspace(invocation.home(), name).scratch());
    dropStateOfOtherAggregates(open, invocation);
    invocation.terminal().result(outcome.text() + StatusText.heldBack(open.progress()));
    outcome.refusal().ifPresent(invocation.terminal()::note);
    return outcome.refusal().isPresent() ? ExitCode.FAILED : ExitCode.DONE;
  }

  private static void dropStateOfOtherAggregates(OpenPipeline open, Invocation invocation)
      throws IOException, InterruptedException {
    String live = open.pipeline().name();
    try (HeldLock stopped = invocation.home().tryLockPipeline(live).orElse(null)) {
      var jobs =
          new LocalErasureHost(
              open.pipeline(),
              open.pipeline().catalog().equals(invocation.home().catalog()),
              invocation.home(),
              invocation.terminal());
      if (stopped == null || jobs.mayBeRunning(JobRole.REPAIR.label())) {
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
          EmbeddedJob.requireToFit(state.get(), open);
        }
      } catch (TableConflictException misfit) {
        workspace.dropState();
        invocation
            .terminal()
            .note(
                "The checkpoints belong to another pipeline file, so the next run resumes from the table.");
      }
    }
  }
}
