package io.tidewater.cli.commands;

import io.tidewater.cli.broker.Stay;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.JobRun;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.run.EmbeddedJob;
import io.tidewater.cli.run.OwnUpkeep;
import io.tidewater.cli.run.Supervisor.Until;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.status.StatusText;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.health.SideTopicWarnings;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.launch.SourceTopics;
import io.tidewater.jobs.maintain.Maintenance;
import io.tidewater.jobs.pipeline.RunOptions.OpenWindows;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.operators.decode.UnavailableException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = "Run the pipeline's job, until Ctrl-C or until it has caught up.")
public final class RunCommand implements Subcommand {

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(names = "--from-table", description = "Drop Flink's state, and resume from the table.")
  private boolean fromTable;

  @Option(names = "--from-savepoint", paramLabel = "PATH", description = "Restore this savepoint.")
  private @Nullable Path savepoint;

  @Option(
      names = "--input",
      paramLabel = "FILE",
      description =
          "First send this file, or - for standard input, to the source topic; then run until caught up.")
  private @Nullable Path input;

  @Mixin private ProduceOptions produce;

  @Option(
      names = "--drain",
      description = "Run until caught up, and then close a rollup's open windows.")
  private boolean drain;

  @Option(names = "--no-maintain", description = "Leave upkeep to a separate `maintain`.")
  private boolean noMaintain;

  @Mixin private JobRun run;

  @Override
  public ExitCode run(Invocation invocation) throws Exception {
    checkOptions();
    OpenPipeline open = invocation.open(file);
    open.lock(open.pipeline().name());
    // Before anything is sent, so that a run that cannot start does not leave its input behind.
    open.requireTableToBeOwn(Stay.LONG, run.onMissing());
    open.requireTableToFit();
    Workspace workspace = new Workspace(invocation.home(), open.pipeline().name());
    Path state = stateToRestore(workspace);
    if (state != null) {
      EmbeddedJob.requireToFit(state, open.pipeline(), open.catalog());
    }
    if (input != null) {
      produce.send(input, open, Stay.LONG, invocation);
    }
    if (input != null || drain) {
      run.stopWhenCaughtUp();
    }
    SourceTopics topics =
        new SourceTopics(open.brokerFor(Stay.LONG), open.pipeline().source().topics());
    if (!requireTopics(
        topics, open.hasEmbeddedBroker() && run.until() == Until.STOPPED, invocation)) {
      return ExitCode.DONE;
    }
    if (!awaitColumns(open, invocation)) {
      return ExitCode.DONE;
    }
    FlinkJob job =
        Jobs.live(
            open.pipeline(),
            run.options(topics, drain ? OpenWindows.DRAIN : OpenWindows.KEEP, workspace));
    SideTopicWarnings.of(open.pipeline())
        .forEach(warning -> invocation.terminal().note("Warning: " + warning));
    var task = new JobRun.Task("Running", job, workspace, state, StatusText::summary);
    return noMaintain ? run.run(task, open, invocation) : runWithUpkeep(task, open, invocation);
  }

  private ExitCode runWithUpkeep(JobRun.Task task, OpenPipeline open, Invocation invocation)
      throws Exception {
    var maintenance = new Maintenance(open.pipeline(), open.catalog(), task.workspace().scratch());
    try (var upkeep =
        new OwnUpkeep(
            open.pipeline(),
            maintenance,
            invocation.home(),
            invocation.terminal(),
            invocation.logFile())) {
      ExitCode exitCode = run.run(task, open, invocation);
      if (exitCode == ExitCode.DONE && run.until() == Until.CAUGHT_UP) {
        upkeep.finish(invocation.stopRequested());
      }
      return exitCode;
    }
  }

  private @Nullable Path stateToRestore(Workspace workspace) throws IOException {
    if (fromTable) {
      workspace.dropState();
    }
    return savepoint != null ? savepoint : workspace.keepNewestState().orElse(null);
  }

  /** False if Ctrl-C ended the wait. Only the embedded broker is expected to start out empty. */
  private static boolean requireTopics(SourceTopics topics, boolean mayWait, Invocation invocation)
      throws InterruptedException, ExecutionException {
    List<String> missing = topics.missing();
    if (missing.isEmpty()) {
      return true;
    }
    String fact =
        "Topic %s does not exist on %s. `tidewater produce` creates it and sends a file."
            .formatted(missing.get(0), topics.kafka());
    if (!mayWait) {
      throw CommandException.failed(fact);
    }
    invocation.terminal().note(fact + " Waiting for it.");
    return topics.awaitAll(invocation.stopRequested());
  }

  /** False if there is nothing to run on: no record has given the columns, and the wait is over. */
  private boolean awaitColumns(OpenPipeline open, Invocation invocation)
      throws IOException, InterruptedException, ExecutionException {
    for (String told = ""; ; ) {
      String obstacle = "No record has given the table its columns yet.";
      try {
        if (open.resolveColumns()) {
          return true;
        }
        if (run.until() == Until.CAUGHT_UP) {
          invocation.terminal().note(obstacle);
          return false;
        }
      } catch (CommandException e) {
        if (!(e.getCause() instanceof UnavailableException)) {
          throw e;
        }
        obstacle = String.valueOf(e.getMessage());
      }
      if (!obstacle.equals(told)) {
        told = obstacle;
        invocation.terminal().note("Waiting: " + obstacle);
      }
      try {
        invocation.stopRequested().get(1, TimeUnit.SECONDS);
        return false;
      } catch (TimeoutException stillWanted) {
        // Look again.
      }
    }
  }

  private void checkOptions() {
    run.check();
    if (input == null && produce.isAnyGiven()) {
      throw CommandException.badUsage("--partitions, --envelope and --topic go with --input.");
    }
    if (savepoint != null && fromTable) {
      throw CommandException.badUsage("Give --from-savepoint or --from-table, not both.");
    }
    if (savepoint != null && !Workspace.isComplete(savepoint)) {
      throw CommandException.badUsage(
          savepoint + " is not a savepoint. Give the folder that holds its _metadata file.");
    }
  }
}
