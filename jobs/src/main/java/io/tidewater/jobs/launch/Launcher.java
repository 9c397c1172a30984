package io.tidewater.jobs.launch;

import io.tidewater.jobs.health.SideTopicWarnings;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.pipeline.RunOptions.OpenWindows;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.kafka.common.TopicPartition;

/**
 * Takes a pipeline from its file and options to a running job, on any {@link JobHost}. It checks
 * the table and the saved state before it changes any table or topic.
 */
public final class Launcher implements JobLauncher {
  private final ConnectedPipeline open;
  private final JobHost host;
  private final Prerequisites prerequisites;

  public Launcher(ConnectedPipeline open, JobHost host) {
    this.open = open;
    this.host = host;
    this.prerequisites = new Prerequisites(open, host);
  }

  @Override
  public LaunchResult live(LiveOptions options, JobHost.Step onceChecked) throws Exception {
    ReadOptions reading = options.reading();
    take(() -> open.requireTableToBeOwn(reading.onMissing()));
    take(open::requireTableToFit);
    JobHost.Placement place = host.place(JobRole.LIVE);
    JobStart start = startOfLive(options, place);
    take(() -> start.requireStateToFit(open, place.flinkOptions()));
    take(onceChecked);

    var topics = new SourceTopics(open.kafka(), open.pipeline().source().topics());
    if (!prerequisites.awaitTopics(topics)) {
      return LaunchResult.STOPPED;
    }
    return switch (prerequisites.awaitColumns(reading)) {
      case STOPPED -> LaunchResult.STOPPED;
      case NONE -> host.skip(JobRole.LIVE, Prerequisites.NO_RECORD);
      case FOUND -> runLive(options, topics, start, place);
    };
  }

  @Override
  public LaunchResult repair(ReadOptions reading, OnHarm onHarm) throws Exception {
    return launch(SideTopicJob.REPAIR, reading, onHarm);
  }

  @Override
  public LaunchResult replay(ReadOptions reading, OnHarm onHarm) throws Exception {
    LaunchResult replayed = launch(SideTopicJob.REPLAY, reading, onHarm);
    // Replay leaves the windows to repair. A repair job that is running already takes them.
    boolean repairsNow =
        replayed == LaunchResult.CAUGHT_UP
            && open.pipeline().target().isAggregated()
            && host.tryClaimRepair();
    return repairsNow ? repair(reading, OnHarm.REFUSE) : replayed;
  }

  /** Prepares the maintain job. It reads no topic, and so has nothing to wait for. */
  public static Submission prepareMaintenance(ConnectedPipeline open, MaintainOptions options)
      throws InterruptedException {
    open.resolveColumnsFromTable();
    return Submission.of(
        open.pipeline(), JobRole.MAINTAIN, Jobs.maintain(open.pipeline(), options));
  }

  private JobStart startOfLive(LiveOptions options, JobHost.Placement place) throws IOException {
    var start =
        new JobStart(
            JobRole.LIVE,
            host.stateToRestore(options).orElse(null),
            options.reading().parallelism());
    // Flink's own options can name a savepoint too.
    if (options.isFromTable()
        && start
            .settings(open.pipeline(), place.flinkOptions())
            .contains(StateRecoveryOptions.SAVEPOINT_PATH)) {
      throw new InputException("Give a savepoint or --from-table, not both.");
    }
    return start;
  }

  private LaunchResult runLive(
      LiveOptions options, SourceTopics topics, JobStart start, JobHost.Placement place)
      throws Exception {
    Pipeline pipeline = open.pipeline();
    RunOptions run = runOptions(options.reading(), topics, options.openWindows(), place);
    FlinkJob job = host.ask(() -> Jobs.live(pipeline, run));
    host.ask(() -> SideTopicWarnings.of(pipeline))
        .forEach(warning -> host.note("Warning: " + warning));
    MaintainOptions maintenance =
        options.maintains() ? new MaintainOptions(Effort.STEADY, place.scratch()) : null;
    return host.run(new Submission(pipeline, start, job, run.pauseAt(), maintenance));
  }

  private LaunchResult launch(SideTopicJob side, ReadOptions reading, OnHarm onHarm)
      throws Exception {
    take(open::requireTableToFit);
    String topic = side.topicOf(open.pipeline());
    var topics = new SourceTopics(open.kafka(), List.of(topic));
    // If records still await the job, their topic was deleted, and the job must report that.
    if (reading.stopsWhenCaughtUp()
        && host.ask(() -> !topics.missing().isEmpty() && side.backlogIn(open.progress()) == 0)) {
      return host.skip(
          side.role(),
          "There is nothing to %s: topic %s does not exist.".formatted(side.role().label(), topic));
    }
    if (!prerequisites.awaitTable(reading)) {
      return LaunchResult.STOPPED;
    }
    Pipeline pipeline = open.pipeline();
    JobHost.Placement place = host.place(side.role());
    var start = new JobStart(side.role(), null, reading.parallelism());
    take(() -> start.requireStateToFit(open, place.flinkOptions()));
    RunOptions run = runOptions(reading, topics, OpenWindows.KEEP, place).with(onHarm);
    FlinkJob job = host.ask(() -> side.prepare(pipeline, run));
    return host.run(new Submission(pipeline, start, job, run.pauseAt(), null));
  }

  private RunOptions runOptions(
      ReadOptions reading, SourceTopics topics, OpenWindows openWindows, JobHost.Placement place)
      throws IOException, InterruptedException {
    Map<TopicPartition, Long> pauseAt = null;
    if (reading.stopsWhenCaughtUp()) {
      pauseAt = host.ask(() -> topics.missing().isEmpty() ? topics.committedEnds() : Map.of());
    }
    return new RunOptions(
        reading.onMissing(), pauseAt, place.atPause(), openWindows, place.scratch());
  }

  private void take(JobHost.Step step) throws IOException, InterruptedException {
    host.ask(
        () -> {
          step.take();
          return true;
        });
  }
}
