package io.tidewater.sinks;

import io.tidewater.sinks.internal.history.HistorySource;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.settings.HistorySettings;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.progress.TableProgress;
import java.io.Serializable;
import java.util.List;
import java.util.OptionalLong;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * A table of intervals (a slowly changing dimension of type 2) that follows a table of changes.
 * Each of its snapshots is computed from one snapshot of the changes, and has its progress.
 *
 * <p>A sink writes the changes, keyed by the history's key and {@link #CHANGED_AT}. The history has
 * their columns, but {@link #VALID_FROM}, {@link #VALID_TO} and {@link #IS_CURRENT} in place of
 * {@link #CHANGE} and {@link #CHANGED_AT}. It gains the columns that they gain.
 *
 * @param table the history's name; it must exist, in the sink's catalog
 * @param track the columns whose change opens an interval; if empty, all but {@code untracked}
 * @param deletesYield whether a delete, like a {@link #SNAPSHOT}, does not count if an earlier
 *     change has a higher version: for deletes that are timed by another clock. Each commit then
 *     reads the keys of all changes
 * @param tracksExtra whether a field of {@code _extra} that has a tracked column's name is part of
 *     that column's value
 */
public record History(
    String table,
    List<String> track,
    List<String> untracked,
    boolean deletesYield,
    boolean tracksExtra)
    implements Serializable {
  /**
   * A string: {@link #DELETE}, {@link #TOMBSTONE}, {@link #SNAPSHOT}, or anything else for new
   * values.
   */
  public static final String CHANGE = HistorySettings.CHANGE;

  /** A {@code timestamptz}: when the change took effect. */
  public static final String CHANGED_AT = HistorySettings.CHANGED_AT;

  /** The change ends the key's interval. */
  public static final String DELETE = HistorySettings.DELETE;

  /** The key was gone by then. It does not count if an earlier change has a higher version. */
  public static final String TOMBSTONE = HistorySettings.TOMBSTONE;

  /** The values were read then. They do not count if an earlier change has a higher version. */
  public static final String SNAPSHOT = HistorySettings.SNAPSHOT;

  /** A {@code timestamptz}: the first instant of the interval. */
  public static final String VALID_FROM = HistorySettings.VALID_FROM;

  /** A {@code timestamptz}: the first instant after it; null while it lasts. */
  public static final String VALID_TO = HistorySettings.VALID_TO;

  /** A {@code boolean}: whether {@link #VALID_TO} is null. */
  public static final String IS_CURRENT = HistorySettings.IS_CURRENT;

  /** A history in which every delete counts. */
  public History(String table, List<String> track, List<String> untracked) {
    this(table, track, untracked, false);
  }

  /** A history whose columns hold all of their values. */
  public History(String table, List<String> track, List<String> untracked, boolean deletesYield) {
    this(table, track, untracked, deletesYield, false);
  }

  public History {
    track = List.copyOf(track);
    untracked = List.copyOf(untracked);
  }

  /** The snapshot of the changes that a history's current snapshot was computed from. */
  public static OptionalLong sourceOf(Table history) {
    SnapshotMark source =
        HistorySource.of(TableProgress.of(history, StoredProgress.HISTORY)).source();
    return source.equals(SnapshotMark.EMPTY) ? OptionalLong.empty() : OptionalLong.of(source.id());
  }

  /**
   * False if the history was computed from other changes than these. Null is a table that is yet to
   * be made.
   */
  public static boolean mayFollow(Table history, @Nullable Table changes) {
    String source = HistorySource.of(TableProgress.of(history, StoredProgress.HISTORY)).tableId();
    return source.isEmpty() || (changes != null && source.equals(changes.uuid().toString()));
  }

  HistorySettings settings() {
    return new HistorySettings(table, track, untracked, deletesYield, tracksExtra);
  }
}
