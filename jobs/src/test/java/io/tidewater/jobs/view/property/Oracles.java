package io.tidewater.jobs.view.property;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;

/** SQL's operations as plain loops. A result's row is its values, with spaces between them. */
final class Oracles {
  /** Which sides of a join keep their rows without a match. */
  enum Keep {
    NEITHER,
    LEFT,
    BOTH
  }

  record Match(OracleRow left, OracleRow right) {}

  private Oracles() {}

  static String line(Object... values) {
    return Arrays.stream(values).map(String::valueOf).collect(joining(" "));
  }

  static Stream<Match> join(
      List<OracleRow> lefts,
      List<OracleRow> rights,
      Keep keep,
      BiPredicate<OracleRow, OracleRow> on) {
    List<Match> matches = new ArrayList<>();
    for (OracleRow left : lefts) {
      List<OracleRow> found = rights.stream().filter(right -> on.test(left, right)).toList();
      found.forEach(right -> matches.add(new Match(left, right)));
      if (found.isEmpty() && keep != Keep.NEITHER) {
        matches.add(new Match(left, OracleRow.NULLS));
      }
    }
    for (OracleRow right : rights) {
      if (keep == Keep.BOTH && lefts.stream().noneMatch(left -> on.test(left, right))) {
        matches.add(new Match(OracleRow.NULLS, right));
      }
    }
    return matches.stream();
  }

  /** Gives a line for each group: its key, and then what the function makes of its rows. */
  static <T> Stream<String> grouped(
      Stream<T> rows, Function<T, Object> key, Function<List<T>, Object> aggregates) {
    return rows.collect(groupingBy(row -> line(key.apply(row)))).entrySet().stream()
        .map(group -> line(group.getKey(), aggregates.apply(group.getValue())));
  }

  /** The values of a column that are not null, in rising order. */
  static List<Long> numbers(List<OracleRow> rows, String column) {
    return rows.stream().map(row -> row.number(column)).filter(Objects::nonNull).sorted().toList();
  }

  static Long sum(List<OracleRow> rows, String column) {
    return numbers(rows, column).stream().reduce(Long::sum).orElse(null);
  }

  static Long min(List<OracleRow> rows, String column) {
    return numbers(rows, column).stream().reduce(Math::min).orElse(null);
  }

  static Long max(List<OracleRow> rows, String column) {
    return numbers(rows, column).stream().reduce(Math::max).orElse(null);
  }

  static long distinct(List<OracleRow> rows, String column) {
    return numbers(rows, column).stream().distinct().count();
  }

  static Double median(List<OracleRow> rows, String column) {
    List<Long> all = numbers(rows, column);
    return all.isEmpty() ? null : (all.get((all.size() - 1) / 2) + all.get(all.size() / 2)) / 2.0;
  }

  static Instant hour(OracleRow row) {
    return row.time("ts").truncatedTo(ChronoUnit.HOURS);
  }
}
