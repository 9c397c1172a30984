package io.tidewater.jobs.pipeline;

import java.util.List;
import java.util.Set;

/**
 * The columns of the decoded rows that a target's aggregates depend on.
 *
 * @param all their types cannot change, since Flink's state holds their values
 * @param dedupeBy the columns that the file says identify an event
 * @param copiesBy the same, with those that a change log adds to tell a change that is sent again
 */
public record AggregatedColumns(
    Set<String> all, List<String> groupBy, List<String> dedupeBy, List<String> copiesBy) {
  /** For a target that aggregates nothing. */
  public static final AggregatedColumns NONE =
      new AggregatedColumns(Set.of(), List.of(), List.of(), List.of());
}
