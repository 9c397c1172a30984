package io.tidewater.sinks;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the rows of one source safe from the changes of another. Wherever versions of a key meet,
 * the sink shows the rule each two that follow one another, and stops if it objects.
 */
public interface SourceRule extends Serializable {

  /** What a version does to its key. */
  enum Effect {
    ROW,
    DELETE,
    TRUNCATE
  }

  /**
   * One version of a key.
   *
   * @param values of the order's columns and the rule's, unless they are null. Text is a {@code
   *     String}, an integer a {@code Long}, and a timestamp its epoch milliseconds
   */
  record Version(Effect effect, Map<String, Object> values) {
    /** Empty for a null. */
    public String text(String column) {
      return values.getOrDefault(column, "").toString();
    }

    /** The value of an integer or a timestamp. */
    public @Nullable Long number(String column) {
      return (Long) values.get(column);
    }
  }

  /**
   * The top-level columns that say where a row is from. They end its version, so tombstones keep
   * them too. What was stored before the table had them has nulls.
   */
  List<String> columns();

  /**
   * The text columns in which two versions agree only if they are of one source. The rule is not
   * asked about such a pair, which spares most rows the cost. If none are named, it is always
   * asked.
   */
  default List<String> sourceNames() {
    return List.of();
  }

  /** Why the higher version must not follow the lower, with the remedy; empty if it may. */
  Optional<String> objection(Version lower, Version higher);
}
