package io.tidewater.cli.local;

import io.tidewater.cli.broker.Stay;
import io.tidewater.cli.run.Supervisor.Until;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.status.StatusText;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.launch.SourceTopics;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.wiring.FlinkJob;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** A job that reads a side topic. It keeps no state but what its table says. */
public record LocalSideJob(
    String command,
    String title,
    Function<Pipeline, String> topic,
    BiFunction<Pipeline, RunOptions, FlinkJob> job,
    Function<PipelineProgress, PipelineProgress.SideJob> work) {

  public static final LocalSideJob REPAIR =
      new LocalSideJob(
          "repair",
          "Repairing",
          pipeline -> pipeline.late().topic(),
          Jobs::repair,
          PipelineProgress::ofRepair);
  public static final LocalSideJob REPLAY =
      new LocalSideJob(
          "replay",
          "Replaying the dead letters of",
          Pipeline::deadLetterTopic,
          Jobs::replay,
          PipelineProgress::ofReplay);

  /** The name of its lock and its folders. No pipeline's name has a space. */
  public String nameFor(Pipeline pipeline) {
    return pipeline.name() + " " + command;
  }

  public ExitCode run(JobRun run, OnHarm onHarm, OpenPipeline open, Invocation invocation)
      throws Exception {
    open.requireTableToFit();
    boolean once = run.until() == Until.CAUGHT_UP;
    var topics =
        new SourceTopics(
            open.brokerFor(once ? Stay.SHORT : Stay.LONG), List.of(topic.apply(open.pipeline())));
    if (once && !topics.missing().isEmpty()) {
      invocation
          .terminal()
          .note(
              "There is nothing to %s: topic %s does not exist."
                  .formatted(command, topics.names().get(0)));
      return ExitCode.DONE;
    }
    if (!open.hasColumns()) {
      throw CommandException.failed("The table does not exist yet. `tidewater run` creates it.");
    }
    Workspace workspace = new Workspace(invocation.home(), nameFor(open.pipeline()));
    workspace.dropState();
    FlinkJob prepared =
        job.apply(
            open.pipeline(),
            run.options(topics, RunOptions.OpenWindows.KEEP, workspace).with(onHarm));
    return run.run(
        new JobRun.Task(
            title,
            prepared,
            workspace,
            null,
            progress ->
                StatusText.sideJob(work.apply(progress.staged()))
                    + "."
                    + StatusText.heldBack(progress)),
        open,
        invocation);
  }
}
