package io.tidewater.cli;

import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.Jobs;
import io.tidewater.jobs.RunOptions.OnHarm;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "repair", description = "Bring the late events that were held into the table.")
final class RepairCommand implements Subcommand {

  @Mixin private JobRun run;

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(names = "--force", description = Jobs.FORCE_REPAIR)
  private boolean force;

  @Override
  public ExitCode run(Invocation invocation) throws Exception {
    run.check();
    OpenPipeline open = invocation.open(file);
    open.lock(SideJob.REPAIR.nameFor(open.pipeline()));
    return SideJob.REPAIR.run(run, OnHarm.of(force), open, invocation);
  }
}
