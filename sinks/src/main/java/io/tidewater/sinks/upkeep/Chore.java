package io.tidewater.sinks.upkeep;

/** The kinds of maintenance, in the order in which they are done. */
public enum Chore {
  /** In a view, removes what is left of the rows that an erasure in an input has deleted. */
  PURGE,
  /** Rewrites small files, and those with many deleted rows or any equality delete. */
  COMPACT,
  /** Drops tombstones that are past their retention, and merges the files of the others. */
  TOMBSTONES,
  /** Merges small manifests. */
  MANIFESTS,
  /** Expires snapshots, and deletes the files that only they had. */
  EXPIRE,
  /** Deletes files that the table does not know, old metadata files among them. */
  ORPHANS
}
