package io.tidewater.cli.status;

import io.tidewater.jobs.health.Plurals;
import io.tidewater.jobs.many.status.ConsistentSet;
import io.tidewater.streams.progress.Counts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** The status of many tables for people. */
final class TablesText {
  private static final String NONE = "-";
  private static final List<String> HEAD =
      List.of(
          "Table",
          "State",
          "Accepted",
          "Held",
          "Dead",
          "Unread",
          "Watermark",
          "Consistent snapshot");
  private static final int FIRST_NUMBER = 2;
  private static final int LAST_NUMBER = 5;

  private TablesText() {}

  static String of(TablesStatus status) {
    ConsistentSet set = status.report().consistentSet();
    List<List<String>> rows = new ArrayList<>(List.of(HEAD));
    status.tables().forEach(table -> rows.add(rowOf(table, set)));
    List<String> lines =
        new ArrayList<>(
            status.tables().isEmpty() ? List.of("The pipeline has no tables yet.") : aligned(rows));
    lines.add("");
    lines.add(StatusText.line("Consistent", describe(set)));
    if (status.heartbeat() != null) {
      lines.add(StatusText.line("Heartbeat", status.heartbeat().text()));
    }
    status
        .unrouted()
        .filter(letters -> letters.count() > 0)
        .ifPresent(
            letters ->
                lines.add(
                    StatusText.line(
                        "Unrouted",
                        (letters.isExact() ? "" : "at least ")
                            + Plurals.count(letters.count(), "dead letter")
                            + " with no table")));
    for (RoutedStatus table : status.tables()) {
      int notices = table.json().path("notices").size();
      if (notices > 0) {
        lines.add(
            StatusText.line(
                "Notice",
                "%s has %s, which --table shows."
                    .formatted(table.report().name(), Plurals.count(notices, "notice"))));
      }
    }
    lines.addAll(StatusWarning.lines(status.warnings()));
    return String.join("\n", lines);
  }

  private static List<String> rowOf(RoutedStatus table, ConsistentSet set) {
    String name = table.report().name();
    boolean hasCounts = table.report().progress() != null;
    List<String> row = new ArrayList<>(List.of(name, table.state()));
    for (String count : List.of(Counts.ACCEPTED, Counts.HELD, Counts.DEAD)) {
      row.add(hasCounts ? number(table.count(count)) : NONE);
    }
    row.add(
        Optional.ofNullable(table.health())
            .map(health -> health.kafka().lag())
            .map(lag -> number(lag.lag()))
            .orElse(NONE));
    row.add(Objects.requireNonNullElse(table.json().path("watermark").textValue(), NONE));
    row.add(
        set instanceof ConsistentSet.Found found
            ? Objects.toString(found.snapshots().get(name), NONE)
            : NONE);
    return row;
  }

  private static String describe(ConsistentSet set) {
    if (set instanceof ConsistentSet.Found found) {
      return "at the checkpoint of "
          + found.at()
          + (found.leftOut().isEmpty() ? "" : ", without " + String.join(", ", found.leftOut()))
          + (found.isNewest() ? "" : "; later commits are not in all tables");
    }
    return "none. " + ((ConsistentSet.None) set).reason();
  }

  private static List<String> aligned(List<List<String>> rows) {
    List<String> formats = new ArrayList<>();
    for (int i = 0; i < HEAD.size(); i++) {
      int column = i;
      int width = rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
      formats.add((column >= FIRST_NUMBER && column <= LAST_NUMBER ? "%" : "%-") + width + "s");
    }
    String format = String.join("  ", formats);
    return rows.stream().map(row -> format.formatted(row.toArray()).stripTrailing()).toList();
  }

  private static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }
}
