package io.tidewater.sinks.internal.changes;

import org.jspecify.annotations.Nullable;

/**
 * Tells the task that keeps a data file's rows what has become of the file.
 *
 * @param input which of the followed tables it belongs to
 * @param number stands for the file, and decides which task keeps it
 * @param file as Iceberg's JSON; null if it has left the table
 * @param deletes the delete files that apply to it, likewise
 * @param layout changes with the table's schema and its partition specs
 * @param cancelsNothing whether no row leaves the table in this step or in one that is under way
 * @param times the edges of the times whose rows are kept; null for all rows
 * @param onlyTrims whether the state has all the wanted rows already
 */
@SuppressWarnings("ArrayRecordComponent") // Flink has a type for arrays.
public record FileOrder(
    int input,
    long step,
    int number,
    @Nullable String file,
    String[] deletes,
    String layout,
    boolean cancelsNothing,
    long @Nullable [] times,
    boolean onlyTrims) {
  /** The same, for a state that keeps only the rows at these times. */
  public FileOrder within(TimeRanges kept, boolean needsNoMore) {
    return new FileOrder(
        input, step, number, file, deletes, layout, cancelsNothing, kept.edges(), needsNoMore);
  }
}
