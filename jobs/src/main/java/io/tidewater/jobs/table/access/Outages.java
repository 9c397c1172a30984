package io.tidewater.jobs.table.access;

import io.tidewater.operators.kafka.TopicException;

/** Tells the failures of a look-up that are worth waiting out from those that would recur. */
public final class Outages {
  private Outages() {}

  /**
   * Throws a failure that no catalog, store or broker causes by being away. Each of those has
   * exceptions of its own, so any other kind counts as an outage.
   */
  public static void rethrowIfLasting(RuntimeException failure) {
    if (failure instanceof NullPointerException
        || failure instanceof ClassCastException
        || failure instanceof IndexOutOfBoundsException
        || failure instanceof NumberFormatException
        || failure instanceof ArithmeticException
        || failure instanceof UnsupportedOperationException
        || (failure instanceof TopicException && failure.getCause() == null)) {
      throw failure;
    }
  }
}
