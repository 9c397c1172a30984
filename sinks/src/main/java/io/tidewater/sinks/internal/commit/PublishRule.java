package io.tidewater.sinks.internal.commit;

import java.io.Serializable;
import java.util.Map;

/** A user's {@code Gate}, as the committer calls it. */
public interface PublishRule extends Serializable {
  /** Whether {@code main} moves, and the notes to store in the snapshot. */
  record Decision(boolean publishes, Map<String, String> notes) {}

  Decision decide(GatedCommit commit);
}
