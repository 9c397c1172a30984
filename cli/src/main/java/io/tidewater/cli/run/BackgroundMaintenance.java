package io.tidewater.cli.run;

import io.tidewater.cli.home.Home;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.maintain.Maintainer;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The upkeep that {@code run} does on a thread beside its job. It never fails the run. */
public final class BackgroundMaintenance implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BackgroundMaintenance.class);

  private final Maintainer maintenance;
  private final Duration interval;
  private final MaintenanceLocks locks;
  private final Terminal terminal;
  private final Path log;
  private final CountDownLatch caughtUp = new CountDownLatch(1);
  private final WorkerThread worker;
  private volatile boolean closed;
  private boolean hasFailed;

  /** The first round comes after one interval. */
  public BackgroundMaintenance(
      PipelineSettings pipeline, Maintainer maintenance, Home home, Terminal terminal, Path log) {
    this.maintenance = maintenance;
    this.interval = pipeline.maintenance().interval();
    this.locks = new MaintenanceLocks(home, pipeline.name());
    this.terminal = terminal;
    this.log = log;
    this.worker = new WorkerThread("upkeep", this::rounds);
  }

  /** Does a last round, which Ctrl-C cuts short. */
  public void finish(CompletableFuture<Void> stopRequested) throws InterruptedException {
    caughtUp.countDown();
    worker.await(stopRequested);
  }

  private void rounds() throws InterruptedException {
    for (boolean isLast = false; !isLast && !closed; ) {
      isLast = caughtUp.await(interval.toMillis(), TimeUnit.MILLISECONDS);
      try {
        locks.unlessTaken(
            () ->
                maintenance.round(
                    Effort.STEADY, outcome -> LOG.info("{}: {}", outcome.table(), outcome.text())));
      } catch (RuntimeException | Error failure) {
        if (!closed) {
          report(failure);
        }
      }
    }
  }

  private void report(Throwable failure) {
    LOG.warn("A round of maintenance failed", failure);
    if (!hasFailed) {
      hasFailed = true;
      terminal.note(
          "Maintenance failed, which does not affect the job: %s\nThis and any later failures are in %s"
              .formatted(JobFailures.summary(failure), log));
    }
  }

  @Override
  public void close() {
    closed = true;
    worker.close();
  }
}
