package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.JobRun;
import io.tidewater.cli.local.LocalSideJob;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.run.Supervisor.Until;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "replay",
    description = "Try the dead letters again, after mending the pipeline file.")
public final class ReplayCommand implements Subcommand {

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Mixin private JobRun run;

  @Option(names = "--force", description = Jobs.FORCE_REPLAY)
  private boolean force;

  @Override
  public ExitCode run(Invocation invocation) throws Exception {
    run.check();
    OpenPipeline open = invocation.open(file);
    open.lock(LocalSideJob.REPLAY.nameFor(open.pipeline()));
    ExitCode replayed = LocalSideJob.REPLAY.run(run, OnHarm.of(force), open, invocation);
    // A rollup's windows are left to repair. If that is running already, it takes them.
    boolean mustRepair =
        replayed == ExitCode.DONE
            && run.until() == Until.CAUGHT_UP
            && open.pipeline().target().isAggregated()
            && open.tryLock(LocalSideJob.REPAIR.nameFor(open.pipeline()));
    return mustRepair ? LocalSideJob.REPAIR.run(run, OnHarm.REFUSE, open, invocation) : replayed;
  }
}
