package io.tidewater.cli.local;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.run.BackgroundMaintenance;
import io.tidewater.cli.run.EmbeddedJob;
import io.tidewater.cli.run.MiniClusterSettings;
import io.tidewater.cli.run.Supervisor;
import io.tidewater.cli.run.Supervisor.Ending;
import io.tidewater.cli.run.Supervisor.Until;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.launch.JobHost;
import io.tidewater.jobs.launch.JobLauncher;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.LaunchResult;
import io.tidewater.jobs.launch.LiveOptions;
import io.tidewater.jobs.launch.ReadOptions;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.RunOptions.AtPause;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.configuration.Configuration;

/**
 * Runs a pipeline's jobs on Flink embedded in the command. Their locks, checkpoints and scratch
 * files are under the home.
 */
public final class LocalJobHost implements JobHost {
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);

  private final LocalPipeline open;
  private final ReadOptions reading;
  private final Invocation invocation;
  private final Map<JobRole, Workspace> workspaces = new EnumMap<>(JobRole.class);

  private LocalJobHost(LocalPipeline open, ReadOptions reading, Invocation invocation) {
    this.open = open;
    this.reading = reading;
    this.invocation = invocation;
  }

  /** Checks the options, opens their pipeline, and takes the job's lock until the command ends. */
  public static LocalJobHost claim(JobRole role, ReadOptions reading, Invocation invocation) {
    reading.check(MiniClusterSettings.MAX_PARALLELISM);
    LocalPipeline open =
        role == JobRole.LIVE
            ? invocation.openAny(reading.file())
            : invocation.openWithTopics(reading.file());
    open.connections().lock(role.nameIn(open.settings().name()));
    open.connections()
        .needBrokerFor(
            role != JobRole.LIVE && reading.stopsWhenCaughtUp() ? LeaseTerm.SHORT : LeaseTerm.LONG);
    return new LocalJobHost(open, reading, invocation);
  }

  public LocalPipeline open() {
    return open;
  }

  public JobLauncher launcher() {
    return open.launcherOn(this);
  }

  /** For a job that serves only the table that the option names, if any. */
  public JobLauncher launcher(TableOption table) throws IOException, InterruptedException {
    if (open instanceof OpenTables many) {
      many.narrowTo(table);
    } else {
      table.requireToName(((OpenPipeline) open).pipeline());
    }
    return launcher();
  }

  /** A job that was asked to catch up, and was stopped first, has failed. */
  public ExitCode exitCodeOf(LaunchResult result) {
    return reading.stopsWhenCaughtUp() && result != LaunchResult.CAUGHT_UP
        ? ExitCode.FAILED
        : ExitCode.DONE;
  }

  @Override
  public void note(String line) {
    invocation.terminal().note(line);
  }

  @Override
  public <T> T ask(Query<T> query) throws IOException, InterruptedException {
    return query.ask();
  }

  @Override
  public boolean waitsFor(Prerequisite prerequisite) {
    return switch (prerequisite) {
      // Only the embedded broker is expected to start out empty.
      case TOPICS -> open.connections().hasEmbeddedBroker() && !reading.stopsWhenCaughtUp();
      case FIRST_RECORD, SCHEMA_REGISTRY -> true;
      case TABLE -> false;
    };
  }

  @Override
  public boolean pause() throws InterruptedException {
    try {
      invocation.stopRequested().get(BETWEEN_LOOKS.toMillis(), TimeUnit.MILLISECONDS);
      return false;
    } catch (TimeoutException stillWanted) {
      return true;
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public Placement place(JobRole role) throws IOException {
    Workspace workspace = workspaceOf(role);
    if (role != JobRole.LIVE) {
      // The other jobs always resume from the table.
      workspace.dropState();
    }
    return new Placement(new Configuration(), workspace.scratch(), AtPause.WAIT);
  }

  @Override
  public Optional<String> stateToRestore(LiveOptions options) throws IOException {
    Workspace workspace = workspaceOf(JobRole.LIVE);
    if (options.isFromTable()) {
      workspace.dropState();
    }
    Optional<Path> savepoint = options.savepoint().map(Path::of);
    return (savepoint.isPresent() ? savepoint : workspace.keepNewestState())
        .map(MiniClusterSettings::uri);
  }

  @Override
  public boolean tryClaimRepair() {
    return open.connections().tryLock(JobRole.REPAIR.nameIn(open.settings().name()));
  }

  /**
   * Maintenance runs on a thread of the command, so that it can take turns with other commands on
   * the home, and do a last round after the job has ended.
   */
  @Override
  public LaunchResult run(Submission submission) throws Exception {
    Workspace workspace = workspaceOf(submission.start().role());
    if (submission.maintenance() == null) {
      return supervise(submission, workspace);
    }
    try (var upkeep =
        new BackgroundMaintenance(
            open.settings(),
            open.maintainer(workspace.scratch()),
            invocation.home(),
            invocation.terminal(),
            invocation.logFile())) {
      LaunchResult result = supervise(submission, workspace);
      if (result == LaunchResult.CAUGHT_UP) {
        upkeep.finish(invocation.stopRequested());
      }
      return result;
    }
  }

  @Override
  public LaunchResult skip(JobRole role, String reason) {
    note(reason);
    return LaunchResult.CAUGHT_UP;
  }

  private LaunchResult supervise(Submission submission, Workspace workspace) throws Exception {
    PipelineSettings pipeline = open.settings();
    JobRole role = submission.start().role();
    var stopRequested = invocation.stopRequested();
    Ending ending;
    String stopped;
    try (EmbeddedJob running = EmbeddedJob.start(submission, workspace)) {
      note(
          "%s %s into %s. The log is %s"
              .formatted(titleOf(role), pipeline.name(), open.destination(), invocation.logFile()));
      var supervisor =
          new Supervisor(running, pipeline, invocation.terminal(), invocation.logFile());
      ending =
          supervisor.watch(
              submission.pauseAt() == null ? Until.STOPPED : Until.CAUGHT_UP, stopRequested);
      stopped = supervisor.stoppedTables().map(names -> " " + names).orElse("");
    }
    note(
        switch (ending) {
              case ABANDONED ->
                  "Stopped without a final commit. The next run resumes from the previous commit.";
              case CAUGHT_UP -> "Caught up. " + open.summaryOf(role);
              case STOPPED -> "Stopped. " + open.summaryOf(role);
            }
            + stopped);
    return ending == Ending.CAUGHT_UP ? LaunchResult.CAUGHT_UP : LaunchResult.STOPPED;
  }

  /** Opening a workspace clears its scratch files, so each is opened only once. */
  private Workspace workspaceOf(JobRole role) throws IOException {
    Workspace workspace = workspaces.get(role);
    if (workspace == null) {
      workspace = new Workspace(invocation.home(), role.nameIn(open.settings().name()));
      workspaces.put(role, workspace);
    }
    return workspace;
  }

  private static String titleOf(JobRole role) {
    return switch (role) {
      case REPAIR -> "Repairing";
      case REPLAY -> "Replaying the dead letters of";
      default -> "Running";
    };
  }
}
