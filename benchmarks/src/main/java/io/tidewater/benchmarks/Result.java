package io.tidewater.benchmarks;

import io.tidewater.benchmarks.rig.Lake;
import org.jspecify.annotations.Nullable;

/**
 * What one run of one contender measured.
 *
 * @param eventsPerSecond from its first record to its last commit
 * @param startSeconds from the start of its process to its first record
 * @param scanSeconds null if its table is not Iceberg's
 */
record Result(
    String contender,
    double eventsPerSecond,
    double startSeconds,
    double cpuSeconds,
    long residentBytes,
    long anonymousBytes,
    long tableBytes,
    @Nullable Double scanSeconds,
    int wrongRows) {
  static Result of(
      String contender, int events, Contender.Finish finish, long firstFetch, Lake.Scan scan) {
    return new Result(
        contender,
        events * 1e3 / (finish.committedAt() - firstFetch),
        (firstFetch - finish.startedAt()) / 1e3,
        finish.usage().cpuSeconds(),
        finish.usage().residentBytes(),
        finish.usage().anonymousBytes(),
        scan.bytes(),
        scan.seconds(),
        scan.wrongRows());
  }

  void announce(String benchmark, int run) {
    System.err.printf(
        "%s, run %d: %s, %,.0f events/s, %,d rows wrong%n",
        benchmark, run, contender, eventsPerSecond, wrongRows);
  }

  /** For a contender whose table was copied in order to be checked. */
  Result withoutTable() {
    return new Result(
        contender,
        eventsPerSecond,
        startSeconds,
        cpuSeconds,
        residentBytes,
        anonymousBytes,
        0,
        null,
        wrongRows);
  }
}
