package io.tidewater.cli.commands;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.ExitCode;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "produce", description = "Send the records of a file to the source topic.")
public final class ProduceCommand implements Subcommand {
  @Parameters(index = "0", paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Parameters(
      index = "1",
      paramLabel = "FILE",
      description = "JSON Lines or a JSON array, plain or in gzip; - for standard input.")
  private Path input;

  @Mixin private ProduceOptions options;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    options.send(input, invocation.openWithTopics(file), LeaseTerm.SHORT, invocation);
    return ExitCode.DONE;
  }
}
