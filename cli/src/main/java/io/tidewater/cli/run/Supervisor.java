package io.tidewater.cli.run;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.launch.UrlSecrets;
import io.tidewater.jobs.pipeline.PipelineSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.jspecify.annotations.Nullable;

/** Watches an embedded job, keeps the user told, and stops the job when its time has come. */
public final class Supervisor {
  private static final Duration TICK = Duration.ofMillis(50);
  private static final Duration BETWEEN_HEALTH_CHECKS = Duration.ofSeconds(1);

  /** For how long, after Ctrl-C, the job may try to commit what it has read. */
  private static final Duration LAST_COMMIT = Duration.ofSeconds(45);

  private static final int MAX_FAILED_STOPS = 5;
  private static final Duration AFTER_FAILED_STOP = Duration.ofSeconds(1);

  /** When a job stops, apart from Ctrl-C. */
  public enum Until {
    CAUGHT_UP,
    STOPPED
  }

  /** How a job ended that did not fail. */
  public enum Ending {
    CAUGHT_UP,
    /** By Ctrl-C, with all that it had read committed. */
    STOPPED,
    /** By Ctrl-C, when it could not commit. The next run reads those records again. */
    ABANDONED
  }

  private final EmbeddedJob job;
  private final PipelineSettings pipeline;
  private final Terminal terminal;
  private final Path log;
  private final StopLines stops;
  private long lastFailureShown;
  private long healthCheckedAt = System.nanoTime();
  private boolean isRunning;
  private @Nullable CompletableFuture<String> stopping;
  private boolean stoppingCaughtUp;
  private int failedStops;
  private long nextStopAt = System.nanoTime();

  /** For a job that has been submitted. */
  public Supervisor(EmbeddedJob job, PipelineSettings pipeline, Terminal terminal, Path log) {
    this.job = job;
    this.pipeline = pipeline;
    this.terminal = terminal;
    this.log = log;
    this.stops = new StopLines(job.gauges(), terminal::note);
  }

  /** Sentences that name the tables of a job with many that are stopped, if any are. */
  public Optional<String> stoppedTables() {
    return stops.summary();
  }

  /** Returns when the job has ended; throws a {@code CommandException} if it failed. */
  public Ending watch(Until until, CompletableFuture<Void> stopRequested)
      throws InterruptedException {
    InputWatch inputs =
        pipeline.readsKafka() ? new TopicWatch(job, terminal) : new ViewStartWatch(job, terminal);
    Long giveUpAt = null;
    try (OutageWatch outages = new OutageWatch(pipeline, job.gauges(), terminal, log)) {
      while (!hasEnded()) {
        if (stopRequested.isDone() && giveUpAt == null) {
          terminal.note("Stopping. Ctrl-C again ends it at once, which also loses nothing.");
          giveUpAt = System.nanoTime() + LAST_COMMIT.toNanos();
        }
        boolean caughtUp = until == Until.CAUGHT_UP && inputs.isCaughtUp();
        boolean shouldStop = caughtUp || giveUpAt != null;
        checkHealth(shouldStop);
        if (stopping != null && stopping.isCompletedExceptionally()) {
          noteFailedStop(stopping);
          stopping = null;
        } else if (stopping == null
            && shouldStop
            && isRunning
            && System.nanoTime() - nextStopAt >= 0) {
          stoppingCaughtUp = caughtUp;
          stopping = job.stopWithSavepoint();
        }
        if (giveUpAt != null && (stopping == null || System.nanoTime() - giveUpAt >= 0)) {
          return Ending.ABANDONED;
        }
        if (stopping == null) {
          inputs.attend(isRunning);
        }
        outages.look();
        stops.showChanges();
      }
    }
    stops.showChanges();
    // A job with many tables ends by itself once it has caught up.
    return stoppingCaughtUp || (until == Until.CAUGHT_UP && giveUpAt == null)
        ? Ending.CAUGHT_UP
        : Ending.STOPPED;
  }

  private boolean hasEnded() throws InterruptedException {
    JobResult result;
    try {
      result = job.result().get(TICK.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      return false;
    } catch (ExecutionException e) {
      throw explain(e);
    }
    if (!result.isSuccess()) {
      throw explain(
          result
              .getSerializedThrowable()
              .map(Throwable.class::cast)
              .orElseGet(() -> new IllegalStateException("It was cancelled.")));
    }
    return true;
  }

  /** Flink does not count a failed savepoint against the job, which would go on for ever. */
  private void noteFailedStop(CompletableFuture<String> failed) throws InterruptedException {
    nextStopAt = System.nanoTime() + AFTER_FAILED_STOP.toNanos();
    try {
      failed.get();
    } catch (ExecutionException e) {
      if (++failedStops == MAX_FAILED_STOPS) {
        throw explain(e);
      }
    }
  }

  private CommandException explain(Throwable failure) throws InterruptedException {
    CommandException explained =
        JobFailures.explain(
            job.taskFailures().stream()
                .filter(JobFailures::isDeliberate)
                .findFirst()
                .orElse(failure),
            log);
    return stops
        .summary()
        .map(names -> CommandException.failed(explained.getMessage() + "\n" + names, failure))
        .orElse(explained);
  }

  private void checkHealth(boolean now) throws InterruptedException {
    if (!now && System.nanoTime() - healthCheckedAt < BETWEEN_HEALTH_CHECKS.toNanos()) {
      return;
    }
    healthCheckedAt = System.nanoTime();
    EmbeddedJob.Health health = job.health();
    isRunning = health.isRunning();
    Optional<ErrorInfo> failure = health.lastFailure();
    if (failure.isPresent() && failure.get().getTimestamp() > lastFailureShown) {
      lastFailureShown = failure.get().getTimestamp();
      terminal.note(
          UrlSecrets.hide(
              "Restarting after a failure: " + JobFailures.summary(failure.get().getException())));
    }
  }
}
