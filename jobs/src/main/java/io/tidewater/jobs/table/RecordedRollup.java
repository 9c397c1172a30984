package io.tidewater.jobs.table;

import io.tidewater.operators.rollup.Aggregate;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.rollup.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The table property that says what a rollup's rows mean. Tables hold this text, so its form must
 * not change. What leaves the rows as they are, such as the order of aggregates, leaves it too.
 */
final class RecordedRollup {
  static final String PROPERTY = "tidewater.rollup";

  private static final List<Map.Entry<String, Long>> UNITS =
      List.of(
          Map.entry("d", 86_400_000L),
          Map.entry("h", 3_600_000L),
          Map.entry("m", 60_000L),
          Map.entry("s", 1_000L));

  private RecordedRollup() {}

  static String describe(Rollup rollup) {
    List<String> parts = new ArrayList<>();
    parts.add("event-time " + RecordedKey.encode(List.of(rollup.eventTime())));
    parts.add("window " + describe(rollup.windows()));
    if (!rollup.groupBy().isEmpty()) {
      parts.add("group-by " + RecordedKey.encode(rollup.groupBy()));
    }
    parts.add(
        "aggregates "
            + rollup.aggregates().stream()
                .sorted(Comparator.comparing(Aggregate::name))
                .map(RecordedRollup::describe)
                .collect(Collectors.joining(",")));
    if (!rollup.dedupeBy().isEmpty()) {
      parts.add("dedupe-by " + RecordedKey.encode(rollup.dedupeBy().stream().sorted().toList()));
    }
    // Raised, it would open windows again that repair has written, and whose rows beat live ones.
    // Repair also takes it for granted that the live job judged by the same.
    if (rollup.windows() instanceof Windows.Fixed && !rollup.allowedLateness().isZero()) {
      parts.add("allowed-lateness " + describe(rollup.allowedLateness()));
    }
    return String.join("; ", parts);
  }

  private static String describe(Windows windows) {
    if (windows instanceof Windows.Fixed fixed) {
      String shape =
          fixed.size().equals(fixed.every())
              ? "tumbling " + describe(fixed.size())
              : "sliding " + describe(fixed.size()) + " every " + describe(fixed.every());
      return fixed.zone() == null ? shape : shape + " in " + fixed.zone();
    }
    return "session " + describe(((Windows.Sessions) windows).gap());
  }

  private static String describe(Aggregate aggregate) {
    return "%s=%s(%s)"
        .formatted(
            RecordedKey.encode(List.of(aggregate.name())),
            aggregate.kind().name().toLowerCase(Locale.ROOT),
            aggregate.column() == null ? "" : RecordedKey.encode(List.of(aggregate.column())));
  }

  private static String describe(Duration duration) {
    long milliseconds = duration.toMillis();
    return UNITS.stream()
        .filter(unit -> milliseconds % unit.getValue() == 0)
        .findFirst()
        .map(unit -> milliseconds / unit.getValue() + unit.getKey())
        .orElse(milliseconds + "ms");
  }

  static Optional<String> difference(@Nullable Rollup rollup, Map<String, String> properties) {
    String recorded = properties.get(PROPERTY);
    if (recorded == null || (rollup != null && recorded.equals(describe(rollup)))) {
      return Optional.empty();
    }
    return Optional.of(
        "the table holds the rollup ["
            + recorded
            + "], "
            + (rollup == null
                ? "not rows of records; name another table"
                : "but the file has ["
                    + describe(rollup)
                    + "]; choose a new table.name and keep the same rollup.events-table, from which the new table is then rebuilt"));
  }
}
