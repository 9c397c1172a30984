package io.tidewater.sinks;

import io.tidewater.sinks.internal.Tombstones;

/** The companion table that keeps a keyed table's deletes. */
public final class TombstoneTable {
  /** Its property with the milliseconds for which a delete is kept. */
  public static final String RETENTION = Tombstones.RETENTION;

  /** What its name has after that of the keyed table. */
  public static final String SUFFIX = Tombstones.SUFFIX;

  private TombstoneTable() {}
}
