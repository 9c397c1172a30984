package io.tidewater.cli;

import io.tidewater.cli.run.Supervisor.Until;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.Jobs;
import io.tidewater.jobs.RunOptions.OnHarm;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "replay",
    description = "Try the dead letters again, after mending the pipeline file.")
final class ReplayCommand implements Subcommand {

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Mixin private JobRun run;

  @Option(names = "--force", description = Jobs.FORCE_REPLAY)
  private boolean force;

  @Override
  public ExitCode run(Invocation invocation) throws Exception {
    run.check();
    OpenPipeline open = invocation.open(file);
    open.lock(SideJob.REPLAY.nameFor(open.pipeline()));
    ExitCode replayed = SideJob.REPLAY.run(run, OnHarm.of(force), open, invocation);
    // A rollup's windows are left to repair. If that is running already, it takes them.
    boolean mustRepair =
        replayed == ExitCode.DONE
            && run.until() == Until.CAUGHT_UP
            && open.pipeline().rollup() != null
            && open.tryLock(SideJob.REPAIR.nameFor(open.pipeline()));
    return mustRepair ? SideJob.REPAIR.run(run, OnHarm.REFUSE, open, invocation) : replayed;
  }
}
