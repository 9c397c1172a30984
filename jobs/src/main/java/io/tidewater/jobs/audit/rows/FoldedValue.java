package io.tidewater.jobs.audit.rows;

import org.jspecify.annotations.Nullable;

/** What a key's records, oldest first, say of one value of its row. */
final class FoldedValue<V> {
  /**
   * What a record leaves open.
   *
   * @param mayNotCount it may not have reached the table
   * @param isBeforeSwitch it may have been taken as a whole row, or as a part of one
   * @param mayHideAbsence it is read as a whole row now, so a null may be a field that it lacks
   * @param followsErased an erasure may have removed its values
   */
  record Doubts(
      boolean mayNotCount, boolean isBeforeSwitch, boolean mayHideAbsence, boolean followsErased) {}

  private final V stored;
  private final V none;
  private V expected;
  private boolean mayBeAsStored;

  /** Whether the stored value is one that it has had, and so not an unknown record's. */
  private boolean isAccountedFor;

  FoldedValue(V stored, V none, boolean hasAllRecords) {
    this.stored = stored;
    this.none = none;
    this.expected = none;
    this.mayBeAsStored = stored.equals(none) || !hasAllRecords;
    this.isAccountedFor = stored.equals(none) || hasAllRecords;
  }

  void delete(boolean lasts) {
    if (lasts) {
      set(none);
    } else {
      allow(none);
    }
  }

  /** The value at the next record's version. The argument is null if that does not carry it. */
  V next(@Nullable V carried, Doubts doubts) {
    boolean mayBeNullOrAbsent =
        doubts.isBeforeSwitch
            && (carried == null || (doubts.mayHideAbsence && carried.equals(none)));
    V given = mayBeNullOrAbsent ? null : carried;
    if (given != null && !doubts.mayNotCount) {
      set(given);
    } else if (given != null) {
      allow(given);
    }
    if (mayBeNullOrAbsent || doubts.followsErased) {
      allow(none);
    }
    if (given != null) {
      return given;
    }
    return mayBeAsStored || !isAccountedFor ? stored : expected;
  }

  private void set(V value) {
    expected = value;
    mayBeAsStored = false;
    allow(value);
  }

  private void allow(V value) {
    if (value.equals(stored)) {
      mayBeAsStored = true;
      isAccountedFor = true;
    }
  }
}
