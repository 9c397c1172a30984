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

  /** For a job that has only its log and its metrics to tell. */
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

    /** Hears of a chore that was done. */
    default void done(Outcome outcome) {}

    /** Hears of a round that failed, and will be tried again. */
    default void failed(RuntimeException failure) {}
  }

  private record Alone() implements Host {}
}
