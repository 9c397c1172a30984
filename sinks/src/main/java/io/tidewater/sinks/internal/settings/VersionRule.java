package io.tidewater.sinks.internal.settings;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A user's {@code SourceRule}, as writers and the committer call it. That interface documents it.
 */
public interface VersionRule extends Serializable {
  /** What a version does to its key. Of two equal versions, the later constant wins. */
  enum Effect {
    ROW,
    DELETE,
    TRUNCATE
  }

  /** One version of a key, with its values by column. */
  record Version(Effect effect, Map<String, Object> values) {}

  List<String> columns();

  List<String> sourceNames();

  Optional<String> objection(Version lower, Version higher);
}
