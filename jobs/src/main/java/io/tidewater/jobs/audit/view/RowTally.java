package io.tidewater.jobs.audit.view;

import org.jspecify.annotations.Nullable;

/**
 * Rows of the query and of the view, counted. Two sums of these compare any number of rows in
 * constant memory: one for each row, and then one for each key.
 *
 * @param group what is summed together
 * @param key stands for the row's key
 * @param expected one of the rows that only the query has, as a text for each field
 * @param found one of those that only the view has
 */
@SuppressWarnings("ArrayRecordComponent") // Flink has a type for arrays.
public record RowTally(
    String group,
    String key,
    @Nullable String @Nullable [] expected,
    @Nullable String @Nullable [] found,
    long correct,
    long missing,
    long extra) {
  /** Correct rows are summed in this many groups, so that all tasks share them. */
  private static final int GROUPS_OF_CORRECT = 1024;

  RowTally plus(RowTally other) {
    return new RowTally(
        group,
        key,
        expected == null ? other.expected : expected,
        found == null ? other.found : found,
        correct + other.correct,
        missing + other.missing,
        extra + other.extra);
  }

  /** For the sum of equal rows: cancels those that both sides have, and groups the rest by key. */
  RowTally byKey() {
    long both = Math.min(missing, extra);
    return new RowTally(
        missing == extra ? "#" + Math.floorMod(key.hashCode(), GROUPS_OF_CORRECT) : key,
        key,
        missing > both ? expected : null,
        extra > both ? found : null,
        both,
        missing - both,
        extra - both);
  }

  /** For the sum of a key: how many of its rows are there, but with other values. */
  long different() {
    return Math.min(missing, extra);
  }
}
