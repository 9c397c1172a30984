package io.tidewater.cli.rollup;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.tidewater.cli.rollup.Shape.Window;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;

/** The right rows of a rollup of sales by city, from all its events at once. */
final class Batch {
  static final String AGGREGATES =
      "{sales: count(), priced: count(amount), total: sum(amount), mean: avg(amount),"
          + " least: min(amount), last_buyer: max(buyer), buyers: count_distinct(buyer)}";
  static final String[] COLUMNS =
      "window_start window_end city sales priced total mean least last_buyer buyers".split(" ", -1);

  private Batch() {}

  /** In the form of {@link Rows#of} with {@link #COLUMNS}. */
  static List<String> rows(Collection<Event> events, Shape shape) {
    List<String> rows = new ArrayList<>();
    for (List<Event> group :
        events.stream().collect(groupingBy(event -> String.valueOf(event.city()))).values()) {
      List<Instant> times = group.stream().map(Event::at).sorted().toList();
      Map<Window, List<Event>> windows = new HashMap<>();
      for (Event event : group) {
        for (Window window : shape.windowsOf(event.at(), times)) {
          windows.computeIfAbsent(window, unused -> new ArrayList<>()).add(event);
        }
      }
      windows.forEach((window, inside) -> rows.add(row(window, inside)));
    }
    return rows.stream().sorted().toList();
  }

  static Collection<Event> lastCopies(List<Event> events, Shape shape) {
    Comparator<Event> order =
        comparing(Event::at).thenComparingLong(Event::offset).thenComparingInt(Event::partition);
    return events.stream()
        .collect(
            toMap(
                event -> Arrays.<Object>asList(event.city(), event.id(), shape.sliceOf(event.at())),
                event -> event,
                BinaryOperator.maxBy(order)))
        .values();
  }

  private static String row(Window window, List<Event> events) {
    List<BigDecimal> amounts =
        events.stream().map(Event::amount).filter(Objects::nonNull).sorted().toList();
    List<String> buyers =
        events.stream().map(Event::buyer).filter(Objects::nonNull).distinct().sorted().toList();
    BigDecimal total = amounts.stream().reduce(BigDecimal::add).orElse(null);
    return Rows.line(
        window.start(),
        window.end(),
        events.get(0).city(),
        events.size(),
        amounts.size(),
        total,
        total == null
            ? null
            : total.divide(BigDecimal.valueOf(amounts.size()), 8, RoundingMode.HALF_UP),
        amounts.isEmpty() ? null : amounts.get(0),
        buyers.isEmpty() ? null : buyers.get(buyers.size() - 1),
        buyers.size());
  }
}
