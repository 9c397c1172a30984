package io.tidewater.jobs.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.Gate;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.progress.Counts;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Counts of the new data that has not been judged yet. */
final class UncheckedCounts {
  private static final String PREFIX = "tally.";
  private static final String READ = "read";
  private static final String DEAD = "dead";
  private static final String ROWS = "rows";

  private final Map<String, Long> counts = new TreeMap<>();

  UncheckedCounts(Map<String, String> notes) {
    notes.forEach(
        (name, note) -> {
          if (name.startsWith(PREFIX)) {
            counts.put(name.substring(PREFIX.length()), Long.valueOf(note));
          }
        });
  }

  static long gain(Gate.Candidate commit, String count) {
    return commit.after(TableProgress.LIVE).counts().getOrDefault(count, 0L)
        - commit.before(TableProgress.LIVE).counts().getOrDefault(count, 0L);
  }

  void add(Gate.Candidate commit, Set<String> columns) {
    counts.merge(READ, gain(commit, Counts.READ), Long::sum);
    counts.merge(DEAD, gain(commit, Counts.DEAD), Long::sum);
    counts.merge(ROWS, commit.rows(), Long::sum);
    columns.forEach(column -> counts.merge(nulls(column), commit.nullsIn(column), Long::sum));
  }

  long read() {
    return counts.getOrDefault(READ, 0L);
  }

  long dead() {
    return counts.getOrDefault(DEAD, 0L);
  }

  long rows() {
    return counts.getOrDefault(ROWS, 0L);
  }

  long nullsIn(String column) {
    return counts.getOrDefault(nulls(column), 0L);
  }

  /** Repair and backfill write rows without the live job reading any. */
  long size() {
    return Math.max(read(), rows());
  }

  void addTo(Map<String, String> notes) {
    counts.forEach((name, count) -> notes.put(PREFIX + name, count.toString()));
  }

  private static String nulls(String column) {
    return "nulls." + URLEncoder.encode(column, UTF_8);
  }
}
