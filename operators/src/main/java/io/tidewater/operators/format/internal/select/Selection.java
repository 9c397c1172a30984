package io.tidewater.operators.format.internal.select;

import io.tidewater.operators.decode.Encoding;
import java.io.Serializable;
import java.util.List;

/**
 * Which of a topic's records a table takes. This is public only for Tidewater's own jobs.
 *
 * @param conditions all of them must hold
 * @param reportsUnreadable whether a record that cannot be read far enough to tell is this table's
 *     dead letter
 */
public record Selection(List<FieldCondition> conditions, boolean reportsUnreadable)
    implements Serializable {

  /** Takes every record. */
  public static final Selection ALL = new Selection(List.of(), true);

  public boolean takesAll() {
    return conditions.isEmpty();
  }

  /** Makes a matcher for use by one thread. */
  public RecordMatcher newMatcher(Encoding.Reader values) {
    return new RecordMatcher(conditions, values);
  }
}
