package io.tidewater.jobs.view.property;

import static io.tidewater.jobs.view.property.Oracles.distinct;
import static io.tidewater.jobs.view.property.Oracles.grouped;
import static io.tidewater.jobs.view.property.Oracles.hour;
import static io.tidewater.jobs.view.property.Oracles.line;
import static io.tidewater.jobs.view.property.Oracles.max;
import static io.tidewater.jobs.view.property.Oracles.median;
import static io.tidewater.jobs.view.property.Oracles.min;
import static io.tidewater.jobs.view.property.Oracles.sum;
import static java.util.stream.Collectors.groupingBy;

import java.time.ZoneOffset;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Aggregates, top-N, UNNEST and unions of tables that change. */
final class AggregateCases {
  private static final Comparator<OracleRow> DEAREST_FIRST =
      Comparator.<OracleRow>comparingLong(o -> -o.number("cents"))
          .thenComparingLong(o -> o.number("id"));

  static final List<QueryCase> ALL =
      List.of(
          // FLINK-35661: a mini-batch with only retractions for one key lost its other keys.
          new QueryCase(
              "aggregates",
              6,
              """
              SELECT customer, COUNT(*) AS n, SUM(cents) FILTER (WHERE status = 'paid') AS paid,
              COUNT(DISTINCT cents) AS prices, MIN(cents) AS low, MAX(cents) AS high
              FROM orders GROUP BY customer""",
              in ->
                  grouped(
                      in.of("orders").stream(),
                      o -> o.get("customer"),
                      all ->
                          line(
                              all.size(),
                              sum(
                                  all.stream().filter(o -> o.is("status", "paid")).toList(),
                                  "cents"),
                              distinct(all, "cents"),
                              min(all, "cents"),
                              max(all, "cents")))),
          new QueryCase(
              "percentiles",
              2,
              "SELECT status, PERCENTILE(cents, 0.5) AS middle FROM orders GROUP BY status",
              in ->
                  grouped(
                      in.of("orders").stream(), o -> o.get("status"), all -> median(all, "cents"))),
          new QueryCase(
              "unnested",
              2,
              """
              SELECT t.tag, COUNT(*) AS n FROM orders CROSS JOIN UNNEST(tags) AS t (tag)
              GROUP BY t.tag""",
              in ->
                  grouped(
                      in.of("orders").stream().flatMap(o -> ((List<?>) o.get("tags")).stream()),
                      tag -> tag,
                      List::size)),
          new QueryCase(
              "top_with_rank",
              3,
              """
              SELECT status, id, place FROM (
                SELECT *, ROW_NUMBER() OVER (PARTITION BY status ORDER BY cents DESC, id) AS place
                FROM orders WHERE cents IS NOT NULL)
              WHERE place <= 3""",
              in ->
                  dearest(in, 3)
                      .flatMap(
                          top ->
                              top.stream()
                                  .map(
                                      o ->
                                          line(o.get("status"), o.get("id"), top.indexOf(o) + 1)))),
          // Flink has another algorithm for this, which was wrong in FLINK-20272 and FLINK-27418.
          new QueryCase(
              "top_without_rank",
              2,
              """
              SELECT id, cents FROM (
                SELECT *, ROW_NUMBER() OVER (PARTITION BY status ORDER BY cents DESC, id) AS place
                FROM orders WHERE cents IS NOT NULL)
              WHERE place <= 2""",
              in ->
                  dearest(in, 2).flatMap(List::stream).map(o -> line(o.get("id"), o.get("cents")))),
          // And a third for counts that only rise, which these do not.
          new QueryCase(
              "top_of_counts",
              2,
              """
              SELECT customer, n FROM (
                SELECT *, ROW_NUMBER() OVER (ORDER BY n DESC, customer) AS place FROM
                (SELECT customer, COUNT(*) AS n FROM orders WHERE customer >= 0 GROUP BY customer))
              WHERE place <= 2""",
              AggregateCases::busiestCustomers),
          new QueryCase(
              "distinct_union",
              1,
              "SELECT cents FROM orders WHERE status = 'paid' UNION SELECT budget FROM customers",
              in -> paidAndBudgets(in).distinct()),
          new QueryCase(
              "union_all",
              1,
              "SELECT cents FROM orders WHERE status = 'paid' UNION ALL SELECT budget FROM customers",
              AggregateCases::paidAndBudgets),
          new QueryCase(
              "buckets",
              2,
              """
              SELECT HOUR(bucket) AS `hour`, cents FROM
              (SELECT FLOOR(ts TO HOUR) AS bucket, SUM(cents) AS cents FROM orders
               GROUP BY FLOOR(ts TO HOUR))""",
              in ->
                  grouped(
                      in.of("orders").stream(),
                      o -> hour(o).atOffset(ZoneOffset.UTC).getHour(),
                      all -> sum(all, "cents"))));

  /** Its key may be null. */
  static final QueryCase OF_VIEW =
      new QueryCase(
          "revenue",
          3,
          List.of("tier"),
          "SELECT tier, COUNT(*) AS n, SUM(cents) AS cents FROM tiers GROUP BY tier",
          in ->
              grouped(
                  in.of("tiers").stream(),
                  o -> o.get("tier"),
                  all -> line(all.size(), sum(all, "cents"))));

  private AggregateCases() {}

  private static Stream<List<OracleRow>> dearest(QueryCase.Tables in, int places) {
    return in.of("orders").stream()
        .filter(o -> o.get("cents") != null)
        .collect(groupingBy(o -> line(o.get("status"))))
        .values()
        .stream()
        .map(all -> all.stream().sorted(DEAREST_FIRST).limit(places).toList());
  }

  private static Stream<String> busiestCustomers(QueryCase.Tables in) {
    List<Long> customers = Oracles.numbers(in.of("orders"), "customer");
    return customers.stream()
        .distinct()
        .sorted(Comparator.comparingInt(each -> -Collections.frequency(customers, each)))
        .limit(2)
        .map(each -> line(each, Collections.frequency(customers, each)));
  }

  private static Stream<String> paidAndBudgets(QueryCase.Tables in) {
    return Stream.concat(
        in.of("orders").stream().filter(o -> o.is("status", "paid")).map(o -> line(o.get("cents"))),
        in.of("customers").stream().map(c -> line(c.get("budget"))));
  }
}
