package io.tidewater.cli;

import io.tidewater.cli.status.StatusJson;
import io.tidewater.cli.status.StatusText;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.Standing;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "status", description = "Show where the pipeline stands.")
final class StatusCommand implements Subcommand {

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  @Override
  public ExitCode run(Invocation invocation) throws InterruptedException {
    OpenPipeline open = invocation.open(file);
    Standing status = open.standing();
    invocation.terminal().result(json ? StatusJson.of(status) : StatusText.of(status));
    return ExitCode.DONE;
  }
}
