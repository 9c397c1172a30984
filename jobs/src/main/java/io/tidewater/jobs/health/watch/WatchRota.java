package io.tidewater.jobs.health.watch;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.iceberg.Table;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a watch through its tables, a limited number in each round, so that the load on the catalog
 * does not grow with their number. Each pass begins with a look for new ones.
 */
final class WatchRota {
  private static final Logger LOG = LoggerFactory.getLogger(WatchRota.class);
  private static final Duration BETWEEN_LOOKS_AT_STRANGERS = Duration.ofMinutes(10);

  /** So many failures in a row are taken for an outage, and end the round. */
  private static final int MAX_FAILURES = 3;

  /** What a watch does with its tables. */
  interface Visitor {
    void visit(WatchedPipeline pipeline);

    /** The table was the pipeline's, and is gone. */
    void miss(WatchedPipeline pipeline);
  }

  private final WatchScope scope;
  private final WatchedTables tables;
  private final Duration interval;
  private final int perRound;
  private final Deque<String> due = new ArrayDeque<>();
  private final Map<String, WatchedPipeline> known = new TreeMap<>();

  /** The tables of others in the same namespace, each with the time of its next look. */
  private final Map<String, Long> strangers = new HashMap<>();

  private volatile int roundsInPass = 1;

  /** A round takes as many tables as fit its interval, at this pace. */
  WatchRota(WatchScope scope, WatchedTables tables, Duration interval, Duration perTable) {
    this.scope = scope;
    this.tables = tables;
    this.interval = interval;
    this.perRound = (int) Math.max(1, interval.dividedBy(perTable));
  }

  /** The time between two visits to one table. For any thread. */
  Duration period() {
    return interval.multipliedBy(roundsInPass);
  }

  /** A table that fails is logged, and the others are still visited. */
  void round(Visitor visitor) {
    tables.beginRound();
    if (due.isEmpty()) {
      beginPass();
    }
    int visits = 0;
    int failures = 0;
    for (; visits < perRound && failures < MAX_FAILURES && !due.isEmpty(); visits++) {
      String name = due.remove();
      try {
        visit(name, visitor);
        failures = 0;
      } catch (RuntimeException e) {
        warn("Could not read " + name + " for its metrics", e);
        failures++;
      }
    }
    if (failures == MAX_FAILURES
        || (failures > 0 && failures == visits && known.size() <= visits)) {
      tables.close();
    }
  }

  private void beginPass() {
    Set<String> names = new TreeSet<>(known.keySet());
    try {
      names.addAll(scope.candidates(tables));
    } catch (RuntimeException e) {
      warn("Could not look for new tables", e);
      tables.close();
    }
    strangers.values().removeIf(next -> System.nanoTime() - next >= 0);
    names.removeAll(strangers.keySet());
    due.addAll(names);
    roundsInPass = Math.max(1, (names.size() + perRound - 1) / perRound);
  }

  private void visit(String name, Visitor visitor) {
    WatchedPipeline pipeline = scope.identify(name, tables).orElse(null);
    if (pipeline != null) {
      known.put(name, pipeline);
      visitor.visit(pipeline);
    } else if (known.containsKey(name)) {
      visitor.miss(known.get(name));
    } else {
      // One without a snapshot may be new, and about to be marked.
      Table table = tables.refresh(name);
      if (table != null && table.currentSnapshot() != null) {
        strangers.put(name, System.nanoTime() + BETWEEN_LOOKS_AT_STRANGERS.toNanos());
        tables.forget(name);
      }
    }
  }

  private static void warn(String what, RuntimeException failure) {
    if (Thread.currentThread().isInterrupted()) {
      throw failure;
    }
    LOG.warn(what, failure);
  }
}
