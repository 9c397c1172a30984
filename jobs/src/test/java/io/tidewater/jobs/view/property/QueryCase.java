package io.tidewater.jobs.view.property;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A query, and what it must give.
 *
 * @param width its number of columns
 */
record QueryCase(String name, int width, List<String> key, String sql, Oracle oracle) {
  /** The rows of each table of the namespace. */
  interface Tables {
    List<OracleRow> of(String table);
  }

  interface Oracle {
    Stream<String> lines(Tables tables);
  }

  QueryCase(String name, int width, String sql, Oracle oracle) {
    this(name, width, List.of(), sql, oracle);
  }

  /** One query with the rows of all these, each after its case's name. It saves starting jobs. */
  static QueryCase together(String name, List<QueryCase> cases) {
    return new QueryCase(
        name,
        1,
        cases.stream().map(QueryCase::asLines).collect(joining("\nUNION ALL\n")),
        tables ->
            cases.stream()
                .flatMap(each -> each.oracle.lines(tables).map(line -> each.name + " " + line)));
  }

  String table() {
    return "shop." + name;
  }

  private String asLines() {
    List<String> columns = IntStream.range(0, width).mapToObj(i -> "c" + i).toList();
    return "SELECT CONCAT_WS(' ', '%s', %s) AS line FROM (%s) AS t (%s)"
        .formatted(
            name,
            columns.stream()
                .map("COALESCE(CAST(%s AS STRING), 'null')"::formatted)
                .collect(joining(", ")),
            sql,
            String.join(", ", columns));
  }
}
