package io.tidewater.cli.run;

import io.tidewater.cli.terminal.Terminal;
import io.tidewater.sinks.changes.Lockstep;
import java.util.concurrent.CompletableFuture;

/**
 * Watches a view's job. It moves one step for each checkpoint, so until its first rows are
 * committed, checkpoints follow one another without waiting for their interval.
 */
final class ViewStartWatch implements InputWatch {
  private final EmbeddedJob job;
  private final Terminal terminal;
  private CompletableFuture<String> checkpoint = CompletableFuture.completedFuture("");
  private boolean isLastCheckpoint;
  private boolean hasStarted;

  ViewStartWatch(EmbeddedJob job, Terminal terminal) {
    this.job = job;
    this.terminal = terminal;
  }

  @Override
  public boolean isCaughtUp() {
    return job.gauges().values("", Lockstep.STARTING_METRIC).max().orElse(1) == 0;
  }

  @Override
  public void attend(boolean isRunning) {
    boolean isCaughtUp = isCaughtUp();
    // After a restart, the gauge is 1 again.
    hasStarted &= isCaughtUp;
    if (hasStarted || !isRunning || !checkpoint.isDone()) {
      return;
    }
    if (isLastCheckpoint && !checkpoint.isCompletedExceptionally()) {
      isLastCheckpoint = false;
      hasStarted = true;
      terminal.note("The view has caught up with its inputs, and follows them at each checkpoint.");
    } else {
      isLastCheckpoint = isCaughtUp;
      checkpoint = job.checkpoint();
    }
  }
}
