package io.tidewater.operators.internal.routing.enumerator;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a route is in its life. */
final class RouteState {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  enum Phase {
    /** It is prepared once {@link #isDue}. */
    DUE,
    PREPARING,
    /** No record has given its table columns yet. */
    AWAITING_RECORD,
    RUNNING,
    /** It has stopped, and a commit may still be under way. */
    CLOSING,
    /** It stays stopped until the job's next start. */
    STOPPED
  }

  final String name;
  List<String> topics;
  Phase phase = Phase.DUE;
  int id = -1;
  @Nullable RunningRoute running;

  /** Whether its operators may have state, which only a restart of the job clears. */
  boolean isSpent;

  /** Whether it has been reported as stopped for want of a topic. */
  boolean lacksTopic;

  /** Whether the committer shows it as stopped. */
  boolean isInTrouble;

  /** The size of its topics when they last gave no columns. */
  long sizeWithoutColumns = -1;

  private long dueAt = System.nanoTime();
  private long openedAt = System.nanoTime();
  private Duration pause = FIRST_PAUSE;

  RouteState(String name, List<String> topics) {
    this.name = name;
    this.topics = topics;
  }

  boolean isDue() {
    return phase == Phase.AWAITING_RECORD || (phase == Phase.DUE && System.nanoTime() - dueAt >= 0);
  }

  void opened(RunningRoute route) {
    phase = Phase.RUNNING;
    running = route;
    isInTrouble = false;
    id = route.id;
    openedAt = System.nanoTime();
  }

  void retryAtOnce() {
    phase = Phase.DUE;
    dueAt = System.nanoTime();
  }

  /**
   * The pause doubles with each failure in a row. It is longest if the whole job has to restart.
   */
  void retryLater() {
    long now = System.nanoTime();
    if (now - openedAt > 2 * LONGEST_PAUSE.toNanos()) {
      pause = FIRST_PAUSE;
    }
    phase = Phase.DUE;
    openedAt = now;
    dueAt = now + (isSpent ? LONGEST_PAUSE : pause).toNanos();
    pause =
        pause.multipliedBy(2).compareTo(LONGEST_PAUSE) > 0 ? LONGEST_PAUSE : pause.multipliedBy(2);
  }
}
