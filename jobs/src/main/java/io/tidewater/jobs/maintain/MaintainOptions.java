package io.tidewater.jobs.maintain;

import io.tidewater.sinks.upkeep.Outcome;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.io.Serializable;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How the maintain job runs.
 *
 * @param effort {@code THOROUGH} for one round, with which the job ends or fails; {@code STEADY}
 *     for round after round, until it is cancelled
 * @param scratch a local directory of the TaskManager; null for the temporary directory
 */
public record MaintainOptions(Effort effort, @Nullable Path scratch, Host host) {

  /** For a job that reports only through its log and its metrics. */
  public MaintainOptions(Effort effort) {
    this(effort, null);
  }

  /** The same, with a scratch directory. */
  public MaintainOptions(Effort effort, @Nullable Path scratch) {
    this(effort, scratch, new Alone());
  }

  /** The program around the job. It is called on the job's task. */
  public interface Host extends Serializable {
    /** Runs a round, once nothing else is in its way. */
    default void inTurn(Runnable round) throws InterruptedException {
      round.run();
    }

    /** Called after each completed maintenance task. */
    default void done(Outcome outcome) {}

    /** Called after a round that failed and will be retried. */
    default void failed(RuntimeException failure) {}
  }

  private record Alone() implements Host {}
}
