package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.JobHost;
import io.tidewater.jobs.launch.JobLauncher;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.LaunchResult;
import io.tidewater.jobs.launch.LiveOptions;
import io.tidewater.jobs.launch.ReadOptions;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.pipeline.RunOptions.AtPause;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/** Runs a pipeline's job on the cluster that this program was started for. */
class ClusterJobHost implements JobHost {
  private final ClusterEnvironment cluster;
  private final ClusterDefinition open;
  private final IndexDirectoryOption index;

  ClusterJobHost(ClusterEnvironment cluster, ClusterDefinition open, IndexDirectoryOption index) {
    this.cluster = cluster;
    this.open = open;
    this.index = index;
  }

  /** Checks the options, and reads a pipeline file, which must name any brokers that it needs. */
  static ClusterDefinition read(ClusterEnvironment cluster, ReadOptions reading, JobRole role) {
    reading.check(KeyGroupRangeAssignment.UPPER_BOUND_MAX_PARALLELISM);
    ClusterDefinition open = cluster.read(reading.file(), role);
    if (open.settings().readsKafka()) {
      open.kafka();
    }
    return open;
  }

  final JobLauncher launcher() {
    return open.launcherOn(this);
  }

  @Override
  public void note(String line) {
    cluster.note(line);
  }

  @Override
  public <T> T ask(Query<T> query) throws IOException, InterruptedException {
    return open.ask(cluster, query);
  }

  @Override
  public boolean waitsFor(Prerequisite prerequisite) {
    return switch (prerequisite) {
      // A missing topic is most likely misspelt.
      case TOPICS -> false;
      // A wait would hold up a REST call.
      case FIRST_RECORD, TABLE -> !cluster.isInJobManager() || cluster.isApplication();
      // As with any other outage, a client fails at once.
      case SCHEMA_REGISTRY -> cluster.isApplication();
    };
  }

  @Override
  public boolean pause() throws InterruptedException {
    ClusterEnvironment.pause();
    return true;
  }

  @Override
  public Placement place(JobRole role) {
    return new Placement(cluster.options(), index.directory(), AtPause.FINISH);
  }

  @Override
  public Optional<String> stateToRestore(LiveOptions options) {
    return options.savepoint();
  }

  @Override
  public Optional<String> recoverableJob() {
    return cluster.recoverableJob();
  }

  /** A program submits one job, and cannot tell which others are running. */
  @Override
  public boolean tryClaimRepair() {
    return false;
  }

  @Override
  public LaunchResult run(Submission submission) throws Exception {
    cluster.run(submission);
    return LaunchResult.SUBMITTED;
  }

  /** Whoever submits the live job expects a table afterwards, so that one is refused. */
  @Override
  public LaunchResult skip(JobRole role, String reason) throws Exception {
    if (role == JobRole.LIVE) {
      throw new RefusedException(reason);
    }
    cluster.note(reason);
    cluster.finishWithoutJob(open.settings(), role);
    return LaunchResult.CAUGHT_UP;
  }
}
