package io.tidewater.cli.commands;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalJobHost;
import io.tidewater.cli.local.LocalPipeline;
import io.tidewater.cli.local.OpenView;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.LiveOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description = "Run the pipeline's job, until Ctrl-C or until it has caught up.")
public final class RunCommand implements Subcommand {

  @Mixin private LiveOptions options;

  @Option(
      names = "--input",
      paramLabel = "FILE",
      description =
          "First send this file, or - for standard input, to the source topic; then run until caught up.")
  private @Nullable Path input;

  @Mixin private ProduceOptions produce;

  @Override
  public ExitCode run(Invocation invocation) throws Exception {
    checkOptions();
    if (input != null) {
      options.reading().stopWhenCaughtUp();
    }
    LocalJobHost host = LocalJobHost.claim(JobRole.LIVE, options.reading(), invocation);
    if (input != null && host.open() instanceof OpenView) {
      throw CommandException.badUsage(
          "--input is not for a view, which reads tables and not Kafka. Give the records to the pipeline of one of its inputs.");
    }
    // The input is sent after the checks, so that a run that cannot start does not leave it behind.
    return host.exitCodeOf(host.launcher().live(options, () -> sendInput(host.open(), invocation)));
  }

  private void sendInput(LocalPipeline open, Invocation invocation)
      throws IOException, InterruptedException {
    if (input != null) {
      produce.send(input, open, LeaseTerm.LONG, invocation);
    }
  }

  private void checkOptions() {
    options.check();
    if (input == null && produce.isAnyGiven()) {
      throw CommandException.badUsage("--partitions, --envelope and --topic require --input.");
    }
    Optional<String> savepoint = options.savepoint();
    if (savepoint.isPresent() && !Workspace.isComplete(Path.of(savepoint.get()))) {
      throw CommandException.badUsage(
          savepoint.get()
              + " is not a savepoint. Give the directory that contains its _metadata file.");
    }
  }
}
