package io.tidewater.cli;

import io.tidewater.cli.terminal.ExitCode;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "repair", description = "Bring the late events that were held into the table.")
final class RepairCommand implements Subcommand {

  @Mixin private JobRun run;

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Override
  public ExitCode run(Invocation invocation) throws Exception {
    run.check();
    OpenPipeline open = invocation.open(file);
    open.lock(SideJob.REPAIR.nameFor(open.pipeline()));
    return SideJob.REPAIR.run(run, open, invocation);
  }
}
