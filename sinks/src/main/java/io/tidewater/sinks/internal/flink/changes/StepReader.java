package io.tidewater.sinks.internal.flink.changes;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.changes.InputStep;
import io.tidewater.sinks.internal.flink.JobStop;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Emits a step whenever a table has moved, and then waits for a checkpoint. So each checkpoint has
 * whole steps, and a job that falls behind passes over the snapshots in between. The step's number
 * follows its orders as a watermark.
 */
public final class StepReader implements SourceReader<Planned, Followed> {
  /**
   * A gauge that is 1 until the tables have been looked at and their changes ordered, and then 0.
   */
  public static final String STARTING_METRIC = "inputsUnread";

  private static final Logger LOG = LoggerFactory.getLogger(StepReader.class);
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final long NO_STEP = -1;
  private static final long NO_BARRIER = Long.MAX_VALUE;

  private final Following following;
  private final StepPlanner planner;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private @Nullable Followed state;
  private CompletableFuture<Void> nextLook = CompletableFuture.completedFuture(null);

  /** The checkpoint that has the last step, while that is under way. */
  private long awaited = NO_STEP;

  private long answeredAt = System.nanoTime();
  private boolean hasArrived;
  private volatile boolean hasCaughtUp;

  StepReader(Following following, MetricGroup metrics) {
    this.following = following;
    this.planner = new StepPlanner(following);
    metrics.gauge(STARTING_METRIC, () -> hasCaughtUp ? 0 : 1);
  }

  @Override
  public void start() {}

  @Override
  public InputStatus pollNext(ReaderOutput<Planned> output) throws IOException {
    if (!nextLook.isDone()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    JobStop.onConflict(() -> advance(output));
    if (following.isBounded() && hasCaughtUp) {
      return InputStatus.END_OF_INPUT;
    }
    CompletableFuture<Void> next = new CompletableFuture<>();
    nextLook = next;
    if (!following.isPaced() || awaited == NO_STEP) {
      var unused =
          timer.schedule(
              () -> next.complete(null),
              following.betweenLooks().toMillis(),
              TimeUnit.MILLISECONDS);
    }
    return InputStatus.NOTHING_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return nextLook;
  }

  @Override
  public List<Followed> snapshotState(long checkpoint) {
    if (awaited == NO_BARRIER) {
      awaited = checkpoint;
    }
    return state == null ? List.of() : List.of(state);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    if (awaited != NO_STEP && checkpoint >= awaited) {
      awaited = NO_STEP;
      answeredAt = System.nanoTime();
      nextLook.complete(null);
    }
  }

  @Override
  public void addSplits(List<Followed> restored) {
    restored.forEach(each -> state = each);
  }

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() {
    timer.shutdownNow();
    planner.close();
  }

  /** Returns whether it has emitted a step. */
  private boolean advance(ReaderOutput<Planned> output) {
    Followed before;
    StepPlanner.Intent intent;
    try {
      before = state == null ? planner.begin() : state;
      intent = planner.decide(before);
    } catch (RuntimeException e) {
      if (e instanceof ConflictException || System.nanoTime() - answeredAt > PATIENCE.toNanos()) {
        throw e;
      }
      LOG.warn("Could not look at {}; trying again", following.tables(), e);
      return false;
    }
    answeredAt = System.nanoTime();
    // With a bound, the step after the first may let go of its rows.
    hasCaughtUp = hasArrived || intent == null;
    if (intent != null) {
      Followed after = planner.carryOut(before, intent, awaited == NO_STEP, output::collect);
      output.emitWatermark(new Watermark(after.step()));
      state = after;
      awaited = NO_BARRIER;
      hasArrived |=
          intent.choice().kind() != InputStep.Kind.MUTED
              && after.digest().equals(intent.look().digest());
      hasCaughtUp |= hasArrived && (following.bound() == null || following.isBounded());
    }
    hasArrived |= hasCaughtUp;
    return intent != null;
  }
}
