package io.tidewater.testing.support.connector;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A committed transaction of the model.
 *
 * @param number counts all transactions, and is that of its GTID
 * @param firstWrite the position of its first write, which may be before others' commits
 */
record Transaction(
    int number, int server, long time, long firstWrite, List<List<Write>> statements) {

  /** A row's new value, or null for a delete. */
  record Write(int id, @Nullable String value) {}
}
