package io.tidewater.jobs.many;

import io.tidewater.jobs.bans.FormerNames;
import io.tidewater.jobs.health.watch.StreamWatch;
import io.tidewater.jobs.health.watch.TableWatch;
import io.tidewater.jobs.launch.JobHost;
import io.tidewater.jobs.launch.JobLauncher;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.JobStart;
import io.tidewater.jobs.launch.LaunchResult;
import io.tidewater.jobs.launch.LiveOptions;
import io.tidewater.jobs.launch.ReadOptions;
import io.tidewater.jobs.launch.SideTopicJob;
import io.tidewater.jobs.launch.SourceTopics;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.maintain.MaintenanceRounds;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.pipeline.RunOptions.OpenWindows;
import io.tidewater.jobs.pipeline.SharedSettings;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.catalog.Catalog;

/**
 * Launches the jobs of a pipeline with many tables. It checks only what all tables need, since a
 * table that does not fit is stopped alone.
 */
public record ManyTablesLauncher(ConnectedTables open, JobHost host) implements JobLauncher {
  @Override
  public LaunchResult live(LiveOptions options, JobHost.Step onceChecked) throws Exception {
    ReadOptions reading = options.reading();
    JobHost.Placement place = host.place(JobRole.LIVE);
    // The job restores nothing, but asking has the host clear away the checkpoints of older runs.
    var unusedState = host.stateToRestore(options);
    host.ask(
        () -> {
          carryBansOver();
          onceChecked.take();
          return true;
        });
    KafkaAccess kafka = open.kafka();
    TableSet set = open.set();
    Set<String> all = host.ask(() -> topicsOn(kafka));
    var topics = new SourceTopics(kafka, all.stream().filter(set::reads).sorted().toList());
    if (topics.names().isEmpty()) {
      String none = "None of the pipeline's topics exists on %s.".formatted(kafka);
      if (reading.stopsWhenCaughtUp()) {
        throw new RefusedException(none + " `tidewater produce` creates one and sends a file.");
      }
      host.note(none + " They are read once they appear.");
    }
    host.ask(() -> ensureSideTopics(set, topics))
        .forEach(warning -> host.note("Warning: " + warning));
    RouteOptions run = routeOptions(reading, topics, options.openWindows(), place, OnHarm.REFUSE);
    ManyTablesJob job = host.ask(() -> liveJob(set, all, run));
    MaintainOptions maintenance =
        options.maintains() ? new MaintainOptions(Effort.STEADY, place.scratch()) : null;
    return host.run(
        new Submission(
            set.common(),
            new JobStart(JobRole.LIVE, null, reading.parallelism()),
            job,
            run.pauseAt(),
            maintenance,
            stream -> {
              new StreamWatch(set).addBeside(stream, "Stream metrics");
              new TableWatch(set).addBeside(stream, "Table metrics");
              if (maintenance != null) {
                MaintenanceRounds.of(set, maintenance).addBeside(stream, "Upkeep");
              }
            }));
  }

  @Override
  public LaunchResult repair(ReadOptions reading, OnHarm onHarm) throws Exception {
    return launch(SideTopicJob.REPAIR, reading, onHarm);
  }

  @Override
  public LaunchResult replay(ReadOptions reading, OnHarm onHarm) throws Exception {
    LaunchResult replayed = launch(SideTopicJob.REPLAY, reading, onHarm);
    boolean repairsNow =
        replayed == LaunchResult.CAUGHT_UP
            && open.only().map(open.set()::isAggregated).orElse(open.set().hasAggregatedTable())
            && host.tryClaimRepair();
    return repairsNow ? repair(reading, OnHarm.REFUSE) : replayed;
  }

  private LaunchResult launch(SideTopicJob side, ReadOptions reading, OnHarm onHarm)
      throws Exception {
    KafkaAccess kafka = open.kafka();
    TableSet set = open.set();
    String topic = side.topicOf(set.common());
    var topics = new SourceTopics(kafka, List.of(topic));
    if (host.ask(() -> !topics.missing().isEmpty())) {
      // If records still await the job, their topic was deleted, and their tables must report that.
      if (reading.stopsWhenCaughtUp() && host.ask(() -> !hasBacklog(side))) {
        return host.skip(
            side.role(),
            "There is nothing to %s: topic %s does not exist."
                .formatted(side.role().label(), topic));
      }
      host.ask(
          () ->
              SideTopic.ensure(kafka, topic, topicsOn(kafka).stream().filter(set::reads).toList()));
    }
    host.ask(
        () -> {
          carryBansOver();
          return true;
        });
    RouteOptions run =
        routeOptions(reading, topics, OpenWindows.KEEP, host.place(side.role()), onHarm);
    return host.run(
        new Submission(
            set.common(),
            new JobStart(side.role(), null, reading.parallelism()),
            ManyTablesJob.side(set, side, run, open.only().map(TableRoute::table).orElse(null)),
            run.pauseAt(),
            null,
            stream -> {}));
  }

  private void carryBansOver() throws InterruptedException {
    Catalog catalog = open.catalog();
    FormerNames.carryBansOver(open.set(), catalog);
  }

  private boolean hasBacklog(SideTopicJob side) throws InterruptedException {
    for (TableRoute route : open.existing()) {
      if (!route.topics().isEmpty() && side.backlogIn(open.table(route).progress()) > 0) {
        return true;
      }
    }
    return false;
  }

  private RouteOptions routeOptions(
      ReadOptions reading,
      SourceTopics topics,
      OpenWindows openWindows,
      JobHost.Placement place,
      OnHarm onHarm)
      throws IOException, InterruptedException {
    Path scratch = place.scratch();
    return new RouteOptions(
        reading.onMissing(),
        reading.stopsWhenCaughtUp() ? new HashMap<>(host.ask(topics::committedEnds)) : null,
        openWindows,
        scratch == null ? null : scratch.toString(),
        onHarm);
  }

  /** Before any table does, so that they have room for the largest record of all topics. */
  private static List<String> ensureSideTopics(TableSet set, SourceTopics topics) {
    List<String> warnings = new ArrayList<>();
    SharedSettings common = set.common();
    for (String topic :
        set.usesRepairTopic()
            ? List.of(common.deadLetterTopic(), common.repairTopic())
            : List.of(common.deadLetterTopic())) {
      var unused = SideTopic.ensure(topics.kafka(), topic, topics.names());
      warnings.addAll(SideTopic.warnings(topics.kafka(), topic, topics.names()));
    }
    return warnings;
  }

  private static ManyTablesJob liveJob(TableSet set, Set<String> topics, RouteOptions run)
      throws IOException, InterruptedException {
    try {
      return ManyTablesJob.live(set, topics, run);
    } catch (UnavailableException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  private static Set<String> topicsOn(KafkaAccess kafka) {
    try (Topics topics = new Topics(kafka)) {
      return topics.names();
    }
  }
}
