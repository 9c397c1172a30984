package io.tidewater.jobs.view.property;

import static io.tidewater.jobs.view.property.Oracles.join;
import static io.tidewater.jobs.view.property.Oracles.line;
import static io.tidewater.jobs.view.property.Oracles.sum;

import io.tidewater.jobs.view.property.Oracles.Keep;
import io.tidewater.jobs.view.property.Oracles.Match;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Joins of tables that change. */
final class JoinCases {
  static final List<QueryCase> INNER =
      List.of(
          new QueryCase(
              "inner_join",
              3,
              "SELECT o.id, o.cents, c.tier FROM orders o JOIN customers c ON c.id = o.customer",
              in -> withCustomers(in, Keep.NEITHER).map(JoinCases::orderAndTier)),
          new QueryCase(
              "three_way",
              2,
              """
              SELECT o.cents, r.name FROM orders o
              JOIN customers c ON c.id = o.customer JOIN regions r ON r.id = c.region""",
              in ->
                  withCustomers(in, Keep.NEITHER)
                      .flatMap(
                          m ->
                              in.of("regions").stream()
                                  .filter(r -> r.is("id", m.right().get("region")))
                                  .map(r -> line(m.left().get("cents"), r.get("name"))))),
          new QueryCase(
              "time_range",
              2,
              """
              SELECT a.id, b.id AS next_id FROM orders a JOIN orders b ON a.customer = b.customer
              AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' HOUR""",
              in ->
                  join(
                          in.of("orders"),
                          in.of("orders"),
                          Keep.NEITHER,
                          (a, b) -> a.is("customer", b.get("customer")) && b.follows(a, 60))
                      .map(JoinCases::ids)),
          new QueryCase(
              "semi_join",
              2,
              """
              SELECT id, tier FROM customers c WHERE EXISTS
              (SELECT 1 FROM orders o WHERE o.customer = c.id AND o.cents > c.budget)""",
              in ->
                  in.of("customers").stream()
                      .filter(c -> in.of("orders").stream().anyMatch(o -> isOverBudget(o, c)))
                      .map(c -> line(c.get("id"), c.get("tier")))),
          // FLINK-40681: an update of the other side was counted as one more match.
          new QueryCase(
              "anti_join",
              1,
              """
              SELECT id FROM orders o WHERE NOT EXISTS
              (SELECT 1 FROM customers c WHERE o.customer = c.id AND o.cents > c.budget)""",
              in ->
                  in.of("orders").stream()
                      .filter(o -> in.of("customers").stream().noneMatch(c -> isOverBudget(o, c)))
                      .map(o -> line(o.get("id")))));

  static final List<QueryCase> OUTER =
      List.of(
          new QueryCase(
              "full_join",
              3,
              """
              SELECT o.id, o.cents, c.tier
              FROM orders o FULL JOIN customers c ON c.id = o.customer""",
              in -> withCustomers(in, Keep.BOTH).map(JoinCases::orderAndTier)),
          // The second join gets an order's old and new rows from different tasks of the first.
          new QueryCase(
              "left_join_twice",
              3,
              """
              SELECT o.id, c.tier, r.name FROM orders o LEFT JOIN customers c ON c.id = o.customer
              LEFT JOIN regions r ON r.id = o.id""",
              in ->
                  withCustomers(in, Keep.LEFT)
                      .flatMap(
                          m ->
                              join(
                                      List.of(m.left()),
                                      in.of("regions"),
                                      Keep.LEFT,
                                      (o, r) -> r.is("id", o.get("id")))
                                  .map(
                                      n ->
                                          line(
                                              m.left().get("id"),
                                              m.right().get("tier"),
                                              n.right().get("name"))))),
          new QueryCase(
              "left_join_to_aggregate",
              2,
              """
              SELECT c.id, s.cents FROM customers c LEFT JOIN
              (SELECT customer, SUM(cents) AS cents FROM orders GROUP BY customer) s
              ON s.customer = c.id""",
              in ->
                  in.of("customers").stream()
                      .map(c -> line(c.get("id"), sum(ordersOf(in, c), "cents")))));

  /** Outer joins on more than equal values. */
  static final List<QueryCase> OUTER_WITH_CONDITION =
      List.of(
          // A mini-batch takes an update to match what the old row did. Also FLINK-38579.
          new QueryCase(
              "left_join_with_condition",
              2,
              """
              SELECT o.id, c.id AS customer
              FROM orders o LEFT JOIN customers c ON c.id = o.customer AND o.cents > c.budget""",
              in ->
                  join(in.of("orders"), in.of("customers"), Keep.LEFT, JoinCases::isOverBudget)
                      .map(JoinCases::ids)),
          new QueryCase(
              "history",
              2,
              """
              SELECT o.id, p.tariff FROM orders o LEFT JOIN tariffs p ON p.customer = o.customer
              AND o.ts >= p.valid_from AND (p.valid_to IS NULL OR o.ts < p.valid_to)""",
              in ->
                  join(in.of("orders"), in.of("tariffs"), Keep.LEFT, JoinCases::isInInterval)
                      .map(m -> line(m.left().get("id"), m.right().get("tariff")))));

  /** With a key, and the input of {@link AggregateCases#OF_VIEW}. */
  static final QueryCase TIERS =
      new QueryCase(
          "tiers",
          3,
          List.of("id"),
          "SELECT o.id, o.cents, c.tier FROM orders o LEFT JOIN customers c ON c.id = o.customer",
          in -> withCustomers(in, Keep.LEFT).map(JoinCases::orderAndTier));

  private JoinCases() {}

  static String ids(Match match) {
    return line(match.left().get("id"), match.right().get("id"));
  }

  private static Stream<Match> withCustomers(QueryCase.Tables in, Keep keep) {
    return join(in.of("orders"), in.of("customers"), keep, (o, c) -> o.is("customer", c.get("id")));
  }

  private static List<OracleRow> ordersOf(QueryCase.Tables in, OracleRow customer) {
    return in.of("orders").stream().filter(o -> o.is("customer", customer.get("id"))).toList();
  }

  private static String orderAndTier(Match match) {
    return line(match.left().get("id"), match.left().get("cents"), match.right().get("tier"));
  }

  private static boolean isOverBudget(OracleRow order, OracleRow customer) {
    return order.is("customer", customer.get("id"))
        && order.exceeds("cents", customer.number("budget"));
  }

  private static boolean isInInterval(OracleRow order, OracleRow tariff) {
    Instant end = tariff.time("valid_to");
    return order.is("customer", tariff.get("customer"))
        && !order.time("ts").isBefore(tariff.time("valid_from"))
        && (end == null || order.time("ts").isBefore(end));
  }
}
