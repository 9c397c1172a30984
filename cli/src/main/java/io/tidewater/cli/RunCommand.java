package io.tidewater.cli;

import io.tidewater.cli.broker.Stay;
import io.tidewater.cli.run.ClusterSettings;
import io.tidewater.cli.run.EmbeddedJob;
import io.tidewater.cli.run.SourceTopics;
import io.tidewater.cli.run.Supervisor;
import io.tidewater.cli.run.Supervisor.Ending;
import io.tidewater.cli.run.Supervisor.Until;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.status.Status;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.LiveJob;
import io.tidewater.jobs.RunOptions;
import io.tidewater.jobs.RunOptions.OnMissing;
import io.tidewater.jobs.pipeline.Pipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = "Run the pipeline's job, until Ctrl-C or until it has caught up.")
final class RunCommand implements Subcommand {

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(
      names = "--until-caught-up",
      description = "Stop at the offsets that the topics have now.")
  private boolean untilCaughtUp;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description = "Readers and writers. Default: 1.")
  private @Nullable Integer parallelism;

  @Option(names = "--from-table", description = "Drop Flink's state, and resume from the table.")
  private boolean fromTable;

  @Option(names = "--from-savepoint", paramLabel = "PATH", description = "Restore this savepoint.")
  private @Nullable Path savepoint;

  @Option(
      names = "--skip-missing",
      description = "Go on past offsets that Kafka no longer has, or a topic that was made again.")
  private boolean skipMissing;

  @Option(
      names = "--input",
      paramLabel = "FILE",
      description = "First send this file to the source topic; then run until caught up.")
  private @Nullable Path input;

  @Mixin private ProduceOptions produce;

  @Override
  public ExitCode run(Invocation invocation) throws Exception {
    checkOptions();
    OpenPipeline open = invocation.open(file);
    open.lock();
    // Before anything is sent, so that a run that cannot start does not leave its input behind.
    open.requireTableToFit();
    if (input != null) {
      produce.send(input, open, Stay.LONG, invocation);
    }
    Until until = untilCaughtUp || input != null ? Until.CAUGHT_UP : Until.STOPPED;
    boolean embeddedBroker = open.hasEmbeddedBroker();
    SourceTopics topics =
        new SourceTopics(open.brokerFor(Stay.LONG), open.pipeline().source().topics());
    if (!requireTopics(topics, embeddedBroker && until == Until.STOPPED, invocation)) {
      return ExitCode.DONE;
    }

    Ending ending = runJob(open.pipeline(), topics, until, invocation);
    if (ending == Ending.ABANDONED) {
      invocation
          .terminal()
          .note("Stopped without a last commit. The next run goes on from the one before.");
    } else {
      String how = ending == Ending.CAUGHT_UP ? "Caught up. " : "Stopped. ";
      invocation.terminal().note(how + Status.of(open.pipeline(), open.table()).summary());
    }
    return until == Until.CAUGHT_UP && ending != Ending.CAUGHT_UP ? ExitCode.FAILED : ExitCode.DONE;
  }

  private Ending runJob(Pipeline pipeline, SourceTopics topics, Until until, Invocation invocation)
      throws Exception {
    var stopRequested = invocation.stopRequested();
    Workspace workspace = new Workspace(invocation.home(), pipeline.name());
    LiveJob job =
        LiveJob.prepare(
            pipeline,
            new RunOptions(
                skipMissing ? OnMissing.SKIP : OnMissing.STOP,
                until == Until.CAUGHT_UP ? topics.committedEnds() : null,
                workspace.scratch()));
    var launch = new EmbeddedJob.Launch(stateToRestore(workspace), parallelism);
    try (EmbeddedJob running = EmbeddedJob.start(pipeline, job, workspace, launch)) {
      invocation
          .terminal()
          .note(
              "Running %s into table %s. The log is %s"
                  .formatted(pipeline.name(), pipeline.table().name(), invocation.logFile()));
      return new Supervisor(running, pipeline, invocation.terminal(), invocation.logFile())
          .watch(until, stopRequested);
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

  private void checkOptions() {
    if (parallelism != null && (parallelism < 1 || parallelism > ClusterSettings.MAX_PARALLELISM)) {
      throw CommandException.badUsage(
          "--parallelism must be from 1 to %s, not %s."
              .formatted(ClusterSettings.MAX_PARALLELISM, parallelism));
    }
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
