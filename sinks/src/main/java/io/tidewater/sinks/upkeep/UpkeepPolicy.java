package io.tidewater.sinks.upkeep;

import java.time.Duration;

/**
 * How a round of {@link Upkeep} is configured.
 *
 * @param orphanAge how old a file that the table does not know must be before it is removed
 */
public record UpkeepPolicy(Effort effort, Duration orphanAge) {
  /** How much is worth doing. */
  public enum Effort {
    /** For round after round beside a stream: work waits until there is enough of it. */
    STEADY,
    /** For a single round that leaves the table tidy. */
    THOROUGH
  }
}
