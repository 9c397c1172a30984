package io.tidewater.sinks.internal.changes;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One move of all followed tables, from the snapshots of the step before to newer ones.
 *
 * @param build a random id of the job's state, which began empty
 * @param generation counts the builds of a view
 * @param number counts the build's steps, from 1
 */
@SuppressWarnings("ArrayRecordComponent") // Flink has a type for arrays.
public record InputStep(String build, int generation, long number, Kind kind, Reached[] inputs) {
  /** What a step means to the result. */
  public enum Kind {
    /** It gives all rows, which replace whatever there was. */
    WHOLE,
    CHANGE,
    /**
     * The tables stay where they were, and only the state gains or loses rows. It has no inputs.
     */
    MUTED
  }

  /**
   * Where one table is after the step.
   *
   * @param snapshot null for a table without one
   * @param watermark in epoch milliseconds; null if it is not known
   * @param hasProgress whether Tidewater writes the table, so that a watermark is to be expected
   * @param erasures how many erasures had left the table's live files
   */
  public record Reached(
      String table,
      @Nullable Long snapshot,
      @Nullable Long watermark,
      boolean hasProgress,
      long erasures) {}

  /** The lowest watermark of the tables that Tidewater writes; null if one of them has none. */
  public @Nullable Long lowestWatermark() {
    List<@Nullable Long> all =
        Arrays.stream(inputs)
            .filter(Reached::hasProgress)
            .<@Nullable Long>map(Reached::watermark)
            .toList();
    return all.isEmpty() || all.stream().anyMatch(Objects::isNull) ? null : Collections.min(all);
  }
}
