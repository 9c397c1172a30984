package io.tidewater.cli.local;

import io.tidewater.cli.run.ClusterSettings;
import io.tidewater.cli.run.EmbeddedJob;
import io.tidewater.cli.run.Supervisor;
import io.tidewater.cli.run.Supervisor.Ending;
import io.tidewater.cli.run.Supervisor.Until;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.launch.SourceTopics;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.RunOptions.OnMissing;
import io.tidewater.jobs.pipeline.RunOptions.OpenWindows;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.wiring.FlinkJob;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that {@code run}, {@code repair} and {@code replay} share, and the running. */
public final class JobRun {

  @Option(names = "--until-caught-up", description = "Stop at the offsets that Kafka has now.")
  private boolean untilCaughtUp;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description = "Readers and writers. Default: 1.")
  private @Nullable Integer parallelism;

  @Option(
      names = "--skip-missing",
      description = "Go on past offsets that Kafka no longer has, or a topic that was made again.")
  private boolean skipMissing;

  public void check() {
    if (parallelism != null && (parallelism < 1 || parallelism > ClusterSettings.MAX_PARALLELISM)) {
      throw CommandException.badUsage(
          "--parallelism must be from 1 to %s, not %s."
              .formatted(ClusterSettings.MAX_PARALLELISM, parallelism));
    }
  }

  public void stopWhenCaughtUp() {
    untilCaughtUp = true;
  }

  public Until until() {
    return untilCaughtUp ? Until.CAUGHT_UP : Until.STOPPED;
  }

  public OnMissing onMissing() {
    return skipMissing ? OnMissing.SKIP : OnMissing.STOP;
  }

  public RunOptions options(SourceTopics topics, OpenWindows openWindows, Workspace workspace) {
    return new RunOptions(
        onMissing(),
        untilCaughtUp ? topics.committedEnds() : null,
        RunOptions.AtPause.WAIT,
        openWindows,
        workspace.scratch());
  }

  /**
   * What to run.
   *
   * @param title how the job is announced, before the table's name
   * @param state a checkpoint or savepoint to restore
   * @param summary a line for when it has ended
   */
  public record Task(
      String title,
      FlinkJob job,
      Workspace workspace,
      @Nullable Path state,
      Function<PipelineProgress, String> summary) {}

  public ExitCode run(Task task, OpenPipeline open, Invocation invocation) throws Exception {
    Pipeline pipeline = open.pipeline();
    var stopRequested = invocation.stopRequested();
    Ending ending;
    try (EmbeddedJob running =
        EmbeddedJob.start(
            pipeline, task.job, task.workspace, new EmbeddedJob.Launch(task.state, parallelism))) {
      invocation
          .terminal()
          .note(
              "%s %s into table %s. The log is %s"
                  .formatted(
                      task.title,
                      pipeline.name(),
                      pipeline.target().table().name(),
                      invocation.logFile()));
      ending =
          new Supervisor(running, pipeline, invocation.terminal(), invocation.logFile())
              .watch(until(), stopRequested);
    }
    invocation
        .terminal()
        .note(
            switch (ending) {
              case ABANDONED ->
                  "Stopped without a last commit. The next run goes on from the one before.";
              case CAUGHT_UP -> "Caught up. " + task.summary.apply(open.progress());
              case STOPPED -> "Stopped. " + task.summary.apply(open.progress());
            });
    return untilCaughtUp && ending != Ending.CAUGHT_UP ? ExitCode.FAILED : ExitCode.DONE;
  }
}
