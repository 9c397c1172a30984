package io.tidewater.jobs.audit.report;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** What the audit of one table has found: all of it counted, and the first of it kept. */
public final class TableFindings {
  private static final int MAX_CHARACTERS = 200;

  /** What is said of a row or a window. */
  public enum Verdict {
    CORRECT,
    MISSING,
    EXTRA,
    DIFFERENT,
    NOT_COVERED,
    /** A window that may still take events. */
    OPEN,
    /** A window with an event that awaits repair or replay. */
    AWAITING_REPAIR,
    /** A window that had an event of an erased subject. */
    ERASED,

    /** A key or a record at which a job stops today, since going on makes the table wrong. */
    REFUSED;

    public static final List<Verdict> OF_ROWS =
        List.of(CORRECT, MISSING, EXTRA, DIFFERENT, NOT_COVERED);

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public record Difference(String column, @Nullable String expected, @Nullable String found) {
    public Difference {
      expected = cut(expected);
      found = cut(found);
    }
  }

  record Fault(Verdict verdict, Map<String, @Nullable String> key, List<Difference> differences) {}

  final String table;
  final @Nullable Long snapshot;
  final Map<Verdict, Long> counts = new EnumMap<>(Verdict.class);
  final List<Fault> listed = new ArrayList<>();

  /** Why the first of them was refused. */
  @Nullable String refusal;

  private final int limit;

  public TableFindings(String name, Table table, List<Verdict> verdicts, int limit) {
    this.table = name;
    this.snapshot = table.currentSnapshot() == null ? null : table.currentSnapshot().snapshotId();
    this.limit = limit;
    verdicts.forEach(verdict -> counts.put(verdict, 0L));
  }

  public void count(Verdict verdict) {
    count(verdict, 1);
  }

  public void count(Verdict verdict, long rows) {
    counts.merge(verdict, rows, Long::sum);
  }

  public void fault(
      Verdict verdict, Map<String, @Nullable String> key, List<Difference> differences) {
    count(verdict);
    list(verdict, key, differences);
  }

  /** Keeps a fault that is counted apart, if there is room. */
  public void list(
      Verdict verdict, Map<String, @Nullable String> key, List<Difference> differences) {
    if (listed.size() < limit) {
      listed.add(new Fault(verdict, key, differences));
    }
  }

  public void refused(Map<String, @Nullable String> key, String reason) {
    refusal = refusal == null ? reason : refusal;
    fault(Verdict.REFUSED, key, List.of());
  }

  public void compared(Map<String, @Nullable String> key, List<Difference> differences) {
    if (differences.isEmpty()) {
      count(Verdict.CORRECT);
    } else {
      fault(Verdict.DIFFERENT, key, differences);
    }
  }

  long faults() {
    return Stream.of(Verdict.MISSING, Verdict.EXTRA, Verdict.DIFFERENT, Verdict.REFUSED)
        .mapToLong(verdict -> counts.getOrDefault(verdict, 0L))
        .sum();
  }

  private static @Nullable String cut(@Nullable String text) {
    return text == null || text.codePointCount(0, text.length()) <= MAX_CHARACTERS
        ? text
        : text.substring(0, text.offsetByCodePoints(0, MAX_CHARACTERS)) + "…";
  }
}
