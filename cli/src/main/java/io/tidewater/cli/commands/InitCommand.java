package io.tidewater.cli.commands;

import io.tidewater.cli.init.PipelineInference;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.ExitCode;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "init", description = "Print a pipeline file inferred from sample records.")
public final class InitCommand implements Subcommand {
  @Parameters(
      paramLabel = "SAMPLE",
      description = "JSON Lines or a JSON array, plain or in gzip; - for standard input.")
  private Path sample;

  @Option(
      names = "--envelope",
      description = "Each line is a JSON object with a key, a value and a partition.")
  private boolean envelope;

  @Override
  public ExitCode run(Invocation invocation) throws IOException {
    PipelineInference.print(invocation.input(sample, envelope), invocation.terminal());
    return ExitCode.DONE;
  }
}
