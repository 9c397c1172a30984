package io.tidewater.jobs.pipeline.many;

import java.io.Serializable;
import java.util.List;

/**
 * Records that get no table.
 *
 * @param name what to show in place of the table's name. It holds no text that was refused
 * @param entry the index of the entry that would have taken them; -1 if that cannot be told
 * @param reason a sentence with the cause and the remedy
 */
public record TableRefusal(String name, int entry, List<String> topics, Cause cause, String reason)
    implements Placement, Serializable {
  /** Why there is no table. */
  public enum Cause {
    UNNAMEABLE,
    COLLISION,
    /** The pipeline has as many tables as it may, so any other new text is refused too. */
    FULL
  }
}
