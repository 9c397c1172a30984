package io.tidewater.sinks.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;

/** Makes the jobs' logs, and knows what each snapshot must hold. */
interface Oracle {
  /** What another engine may do to the rows. */
  enum Outsiders {
    NOTHING,
    /** It deletes rows only while no job has any on their way to the table. */
    CAREFUL_DELETES,
    ANYTHING
  }

  Schema schema();

  boolean isPartial();

  Outsiders outsiders();

  /** By job. */
  Map<String, List<? extends Logged>> logs();

  long offset(String job);

  Map<Event.Key, Long> tombstones();

  /** What another engine makes of a row. */
  Record edit(Record row);

  void checkRows(List<Record> found);

  /**
   * Checks a job's snapshot, which takes its log up to this offset.
   *
   * @param judgedAt the sequence number of the oldest snapshot that its writers compared with
   */
  void jobCommitted(long snapshot, String job, int to, long judgedAt, List<Record> found);

  /** The deleted and the edited rows are as they were before. */
  void outsiderCommitted(
      long snapshot, long sequence, List<Record> deleted, List<Record> edited, List<Record> found);

  void rolledBack(long snapshot, List<Record> found);

  /** Deals events out to the two jobs, out of order, and some of them twice if it repeats. */
  static <E> Map<String, List<E>> deal(List<E> events, boolean repeats, Random random) {
    for (int i = 0; i < events.size(); i++) {
      if (random.nextBoolean()) {
        Collections.swap(events, i, Math.min(events.size() - 1, i + random.nextInt(60)));
      }
    }
    Map<String, List<E>> logs = Map.of("live", new ArrayList<>(), "repair", new ArrayList<>());
    for (int i = 0; i < events.size(); i++) {
      logs.get(random.nextBoolean() ? "live" : "repair").add(events.get(i));
      if (repeats && random.nextInt(3) == 0) {
        logs.get(random.nextBoolean() ? "live" : "repair")
            .add(events.get(Math.max(0, i - random.nextInt(30))));
      }
    }
    return logs;
  }
}
