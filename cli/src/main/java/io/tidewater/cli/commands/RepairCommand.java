package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.JobRun;
import io.tidewater.cli.local.LocalSideJob;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "repair", description = "Bring the late events that were held into the table.")
public final class RepairCommand implements Subcommand {

  @Mixin private JobRun run;

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(names = "--force", description = Jobs.FORCE_REPAIR)
  private boolean force;

  @Override
  public ExitCode run(Invocation invocation) throws Exception {
    run.check();
    OpenPipeline open = invocation.open(file);
    open.lock(LocalSideJob.REPAIR.nameFor(open.pipeline()));
    return LocalSideJob.REPAIR.run(run, OnHarm.of(force), open, invocation);
  }
}
