package io.tidewater.jobs.table;

import io.tidewater.operators.rollup.Aggregate;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.rollup.Windows;
import io.tidewater.sinks.model.LongProperty;
import io.tidewater.streams.internal.table.KeyAndOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * The table property that says what a rollup's rows mean. Tables hold this text, so its form must
 * not change. What leaves the rows as they are, such as the order of aggregates, leaves it too.
 */
public final class RecordedRollup {
  static final String PROPERTY = "tidewater.rollup";

  private static final String AGGREGATES = "aggregates ";
  private static final List<Map.Entry<String, Long>> UNITS =
      List.of(
          Map.entry("d", 86_400_000L),
          Map.entry("h", 3_600_000L),
          Map.entry("m", 60_000L),
          Map.entry("s", 1_000L));

  private RecordedRollup() {}

  /** Whether the table holds a rollup's windows. */
  public static boolean isIn(Table table) {
    return table.properties().containsKey(PROPERTY);
  }

  /**
   * What a table with these properties records. An aggregate that the file has dropped stays, as
   * its column does, so that its name cannot come back with another meaning.
   */
  static String describe(Rollup rollup, Map<String, String> properties) {
    Map<String, String> aggregates = aggregatesIn(LongProperty.read(properties, PROPERTY));
    aggregates.putAll(aggregatesOf(rollup));
    return describeWith(rollup, aggregates);
  }

  private static String describeWith(Rollup rollup, Map<String, String> aggregates) {
    List<String> parts = new ArrayList<>();
    parts.add("event-time " + KeyAndOrder.encode(List.of(rollup.eventTime())));
    parts.add("window " + describe(rollup.windows()));
    if (!rollup.groupBy().isEmpty()) {
      parts.add("group-by " + KeyAndOrder.encode(rollup.groupBy()));
    }
    parts.add(AGGREGATES + String.join(",", aggregates.values()));
    if (!rollup.dedupeBy().isEmpty()) {
      parts.add("dedupe-by " + KeyAndOrder.encode(rollup.dedupeBy().stream().sorted().toList()));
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
            KeyAndOrder.encode(List.of(aggregate.name())),
            aggregate.kind().name().toLowerCase(Locale.ROOT),
            aggregate.column() == null ? "" : KeyAndOrder.encode(List.of(aggregate.column())));
  }

  private static String describe(Duration duration) {
    long milliseconds = duration.toMillis();
    return UNITS.stream()
        .filter(unit -> milliseconds % unit.getValue() == 0)
        .findFirst()
        .map(unit -> milliseconds / unit.getValue() + unit.getKey())
        .orElse(milliseconds + "ms");
  }

  /** The descriptions of the aggregates, by their encoded names. */
  private static Map<String, String> aggregatesIn(String description) {
    return byName(
        Stream.of(description.split("; ", -1))
            .filter(part -> part.startsWith(AGGREGATES))
            .flatMap(part -> Stream.of(part.substring(AGGREGATES.length()).split(",", -1))));
  }

  private static Map<String, String> aggregatesOf(Rollup rollup) {
    return byName(rollup.aggregates().stream().map(RecordedRollup::describe));
  }

  private static Map<String, String> byName(Stream<String> aggregates) {
    Map<String, String> byName = new TreeMap<>();
    aggregates.forEach(each -> byName.put(each.split("=", 2)[0], each));
    return byName;
  }

  /** The aggregates that the table has under the same name, but with another meaning. */
  public static List<String> redefined(Rollup rollup, Map<String, String> properties) {
    Map<String, String> stored = aggregatesIn(LongProperty.read(properties, PROPERTY));
    return aggregatesOf(rollup).entrySet().stream()
        .filter(
            wanted ->
                !stored.getOrDefault(wanted.getKey(), wanted.getValue()).equals(wanted.getValue()))
        .map(wanted -> stored.get(wanted.getKey()) + " is now " + wanted.getValue())
        .toList();
  }

  /** How the table holds another rollup, whatever its aggregates. */
  static Optional<String> difference(@Nullable Rollup rollup, Map<String, String> properties) {
    String recorded = LongProperty.read(properties, PROPERTY);
    if (recorded.isEmpty()
        || (rollup != null && recorded.equals(describeWith(rollup, aggregatesIn(recorded))))) {
      return Optional.empty();
    }
    return Optional.of(
        "the table holds the rollup ["
            + recorded
            + "], "
            + (rollup == null
                ? "not rows of records; name another table"
                : "but the file has ["
                    + describe(rollup, Map.of())
                    + "]; choose a new table.name and keep the same rollup.events-table, from which the new table is then rebuilt"));
  }
}
