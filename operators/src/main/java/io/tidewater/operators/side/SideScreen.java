package io.tidewater.operators.side;

import java.io.IOException;
import java.io.Serializable;

/** Decides how much of a record a side topic gets to hold. */
public interface SideScreen extends Serializable {
  /** Lets all of every record through. */
  SideScreen NONE = () -> record -> record;

  /** Starts a check for one writer. */
  Check open();

  /**
   * Whether a late row of an erased subject goes on as if it were on time. A keyed table refuses it
   * itself, and must know that its key has such a version.
   */
  default boolean leavesErasedRowsToTable() {
    return false;
  }

  /** Sees each record before it is sent. */
  interface Check {
    /** What is to be written in the record's place. */
    SideFormat.Stored screen(SideFormat.Stored record) throws IOException;

    /** Called at each flush. What it has learnt from elsewhere must not outlast this. */
    default void expire() {}
  }
}
