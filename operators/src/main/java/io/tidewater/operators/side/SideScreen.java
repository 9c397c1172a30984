package io.tidewater.operators.side;

import java.io.IOException;
import java.io.Serializable;

/**
 * Removes or encrypts parts of a record, such as private fields, before it is written to a side
 * topic.
 */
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

    /**
     * Called at each flush. Anything that the check has cached must be looked up again afterwards.
     */
    default void expire() {}
  }
}
