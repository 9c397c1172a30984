package io.tidewater.streams.functions;

import java.io.Serializable;

/** Decides whether a row is written. It runs, and may throw, as a {@link RowFunction} does. */
@FunctionalInterface
public interface RowPredicate extends Serializable {
  /** Returns true to keep the row. */
  boolean test(StreamRow row) throws Exception;
}
