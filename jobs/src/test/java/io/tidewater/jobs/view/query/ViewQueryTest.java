package io.tidewater.jobs.view.query;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.view.ViewColumns;
import io.tidewater.sinks.view.ViewKey;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plans queries, and runs none. */
@Tag("slow")
class ViewQueryTest {
  private static final InMemoryCatalog CATALOG = new InMemoryCatalog();

  @BeforeAll
  static void createTables() {
    CATALOG.initialize("test", Map.of());
    CATALOG.createNamespace(Namespace.of("shop"));
    create(
        "orders",
        "id",
        required(1, "id", Types.LongType.get()),
        optional(2, "customer", Types.StringType.get()),
        optional(3, "cents", Types.LongType.get()),
        optional(4, "weight", Types.FloatType.get()),
        optional(5, "ts", Types.TimestampType.withZone()));
    create(
        "customers",
        "id",
        required(1, "id", Types.StringType.get()),
        optional(2, "city", Types.StringType.get()));
    create(
        "tiers",
        "id,valid_from",
        required(1, "id", Types.StringType.get()),
        optional(2, "tier", Types.StringType.get()),
        required(3, "valid_from", Types.TimestampType.withZone()),
        optional(4, "valid_to", Types.TimestampType.withZone()));
    create(
        "cities",
        "city",
        optional(1, "city", Types.StringType.get()),
        optional(2, "people", Types.LongType.get()));
    for (String name : List.of("clicks", "shows")) {
      create(
          name,
          "",
          optional(1, "ad", Types.StringType.get()),
          optional(2, "ts", Types.TimestampType.withZone()),
          optional(3, "seen", Types.TimestampType.withZone()),
          optional(4, "tags", Types.ListType.ofOptional(5, Types.StringType.get())));
    }
    CATALOG.createTable(
        TableIdentifier.of("shop", "other_view"),
        ViewColumns.addTo(new Schema(optional(1, "ts", Types.TimestampType.withZone()))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      id           | SELECT o.id, c.city FROM orders o LEFT JOIN customers c ON c.id = o.customer; -- all
      id city      | SELECT o.id, c.city, c.people FROM orders o JOIN cities c ON c.people = o.cents
      id           | SELECT c.id, c.city, COUNT(DISTINCT cents) FILTER (WHERE cents > 5) AS n, PERCENTILE(cents, 0.5) AS p FROM orders o JOIN customers c ON c.id = o.customer GROUP BY c.id, c.city
                   | SELECT a.city, b.city AS b FROM cities a FULL JOIN cities b ON a.people = b.people
      id kind      | SELECT id, 'paid' AS kind FROM orders UNION ALL SELECT id, 'refund' FROM orders
                   | SELECT id, 'paid' AS kind FROM orders UNION ALL SELECT cents, 'refund' FROM orders
                   | SELECT o.id, h.tier FROM orders o LEFT JOIN tiers h ON h.id = o.customer AND h.valid_from <= o.ts AND (h.valid_to IS NULL OR o.ts < h.valid_to)
      """)
  void derivesAKey(String key, String sql) {
    assertThat(plan(sql).key())
        .isEqualTo(key == null ? ViewKey.NONE : new ViewKey(List.of(key.split(" ", -1)), true));
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      id           | WITH big AS (SELECT * FROM orders WHERE cents > 5) SELECT id FROM big WHERE customer IN (SELECT id FROM customers) AND NOT EXISTS (SELECT 1 FROM clicks WHERE ad = customer)
      id           | SELECT id FROM orders WHERE cents > 1 OR customer NOT IN (SELECT ad FROM clicks)
      id           | SELECT id, (SELECT city FROM customers c WHERE c.id = o.customer) AS city, (SELECT COUNT(*) FROM clicks WHERE ad = o.customer) AS n FROM orders o
      id           | SELECT id, (SELECT people FROM cities WHERE city = 'Oslo') AS people FROM orders
      id           | SELECT o.id, c.city FROM customers c RIGHT JOIN orders o ON c.id = o.customer
      id c         | SELECT o.id, c.id AS c FROM orders o FULL JOIN customers c ON c.id = o.customer
                   | SELECT o.id FROM orders o FULL JOIN customers c ON c.id = o.customer
                   | SELECT c.id FROM customers c LEFT JOIN orders o ON c.id = o.customer
                   | SELECT c.id FROM orders o LEFT JOIN (SELECT * FROM customers WHERE id = 'a') c ON c.id = o.customer
      valid_from   | SELECT valid_from, tier FROM tiers WHERE id = 'ann'
                   | SELECT CAST(id AS INT) AS id FROM orders
          id           | SELECT id, cents * 1.0 / NULLIF((SELECT SUM(cents) FROM orders), 0) AS share, ts > TIMESTAMP '2024-01-01 00:00:00.123456' AS is_new, customer LIKE 'a%' AS a FROM orders WHERE customer IN ('a', 'b') AND ts BETWEEN TO_TIMESTAMP_LTZ(0, 3) AND ts + INTERVAL '1' DAY AND weight < 1.5e0
                       | SELECT COUNT(DISTINCT tag) AS n, PERCENTILE(CHAR_LENGTH(ad), 0.9) AS p, MIN(CAST(ts AS DATE)) AS d FROM clicks, UNNEST(tags) AS t(tag)
                       | SELECT o.id, COUNT(*) AS n FROM orders o LEFT JOIN tiers h ON h.id = o.customer AND h.valid_from <= o.ts GROUP BY o.id UNION ALL SELECT MAX(id), COUNT(*) FROM orders
      ad           | SELECT ad FROM clicks UNION SELECT ad FROM shows
      ad           | SELECT ad FROM clicks EXCEPT SELECT ad FROM shows
                   | SELECT ad FROM clicks INTERSECT ALL SELECT ad FROM shows
                   | SELECT ad, tag FROM clicks CROSS JOIN UNNEST(tags) AS t(tag)
                   | SELECT ad, tag FROM clicks LEFT JOIN UNNEST(tags) AS t(tag) ON TRUE
                   | SELECT customer, STDDEV(weight) AS s, VARIANCE(DISTINCT weight) AS v, AVG(cents) AS a FROM orders GROUP BY ROLLUP(customer)
                   | SELECT COUNT(*) AS n, SUM(weight) AS w, SUM(cents * 1.50) AS d, MAX(ts) AS ts FROM orders HAVING SUM(weight) > 1
                   | SELECT o.id, v.rate FROM orders o JOIN (VALUES ('ann', 1.50), ('bo', 2.25)) AS v(customer, rate) ON v.customer = o.customer
      city         | SELECT c.city, SUM(o.weight) AS w FROM orders o JOIN customers c ON c.id = o.customer GROUP BY c.city ORDER BY w DESC LIMIT 3
      id           | SELECT o.id, c.city town FROM orders o JOIN customers c ON c.id = o.customer ORDER BY cents DESC LIMIT 3 OFFSET 1
      city         | SELECT city, x FROM (SELECT c.city, o.id AS x, ROW_NUMBER() OVER (PARTITION BY c.city ORDER BY ts DESC) AS n FROM orders o JOIN customers c ON c.id = o.customer) WHERE n = 1
      ad           | SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY ad ORDER BY ts DESC) AS n FROM clicks) WHERE n = 1
      h m          | SELECT FLOOR(ts TO HOUR) AS h, MINUTE(ts) / 5 AS m, ARRAY_JOIN(ARRAY_SORT(ARRAY_AGG(ad)), ',') AS ads FROM clicks GROUP BY FLOOR(ts TO HOUR), MINUTE(ts) / 5
      h            | SELECT TIMESTAMPADD(HOUR, -n, FLOOR(ts TO HOUR)) AS h, COUNT(*) AS c FROM clicks CROSS JOIN UNNEST(ARRAY[0, 1, 2]) AS w(n) GROUP BY TIMESTAMPADD(HOUR, -n, FLOOR(ts TO HOUR))
      d            | SELECT DISTINCT CAST(CONVERT_TZ(DATE_FORMAT(ts, 'yyyy-MM-dd HH:mm:ss'), 'UTC', 'Europe/Oslo') AS DATE) AS d FROM clicks
      """)
  void acceptsAsAStreamAndAsABatch(String key, String sql) {
    derivesAKey(key, sql);
    StreamExecutionEnvironment batch =
        new StreamExecutionEnvironment(
            Configuration.fromMap(Map.of("execution.runtime-mode", "BATCH")));
    plan(sql).addTo(batch, new UnusedEnds(batch));
  }

  @Test
  void aGivenKeyIsCertainOrLeftToTheJobOrRefused() {
    String sql = "SELECT customer, ts, COUNT(*) AS n FROM orders GROUP BY customer, ts";
    assertThat(plan(sql, "n", "ts", "customer").key().isCertain()).isTrue();
    assertThat(plan(sql, "customer", "n").key())
        .isEqualTo(new ViewKey(List.of("customer", "n"), false));
    assertThatThrownBy(() -> plan(sql, "customer"))
        .hasMessageContainingAll("not unique", "[customer, ts]");
    assertThatThrownBy(() -> plan(sql, "city")).hasMessageContaining("view.key names city");
    assertThat(
            plan("SELECT DISTINCT FLOOR(ts TO HOUR) AS h, CAST(ts AS DATE) AS d FROM orders", "h")
                .key())
        .isEqualTo(new ViewKey(List.of("h"), false));
  }

  @Test
  void integersAreAddedUpInATypeThatHoldsTheResult() {
    String sql =
        "SELECT SUM(CAST(cents AS INT)) AS s, STDDEV(cents) AS d FROM orders WHERE customer != 'a!=b'";
    ViewQuery query = plan(sql);

    assertThat(query.columns().columns())
        .extracting(column -> column.type().toString())
        .containsExactly("long", "double");
    assertThat(query.sql()).endsWith("customer <> 'a!=b'");
  }

  @Test
  void tiesAreBrokenByTheGroup() {
    String sql =
        "SELECT * FROM (SELECT customer, ROW_NUMBER() OVER (ORDER BY SUM(cents) DESC%s) AS n FROM orders GROUP BY customer) WHERE n <= 3";
    assertThat(plan(sql.formatted("")).sql()).isEqualTo(sql.formatted(", customer"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      2:3  | syntax is wrong          | SELECT id,~  FROM orders
      2:2  | names cent, which is not | SELECT id,~ cent FROM orders
      1:12 | Column 2 of the result   | SELECT id, cents + 1 FROM orders
      1:14 | two columns named id     | SELECT o.id, c.id FROM orders o, customers c
      1:14 | the view's own           | SELECT id AS _view_id FROM orders
      1:29 | cannot store             | SELECT INTERVAL '1' YEAR AS i FROM orders
      0:0  | reads no table           | SELECT 1 AS n
      1:16 | this view's own table    | SELECT id FROM totals
      1:23 | LIMIT without ORDER BY   | SELECT id FROM orders LIMIT 3
      1:23 | ORDER BY without LIMIT   | SELECT id FROM orders ORDER BY id
      1:8  | without a constant limit | SELECT ROW_NUMBER() OVER (ORDER BY id) AS n FROM orders
      1:9  | could give two rows      | SELECT (SELECT ad FROM clicks) AS ad FROM orders
      1:34 | no T and no zone         | SELECT id FROM orders WHERE ts > '2026-03-02T00:00:00Z'
      1:8  | FLOOR(ts TO DAY)         | SELECT DATE_TRUNC('day', ts) AS d FROM orders
      1:8  | not its number           | SELECT ad, COUNT(*) AS n FROM clicks GROUP BY 1
      1:37 | repeat the expression    | SELECT ad AS a FROM clicks GROUP BY a
      1:10 | CAST(x AS DOUBLE)        | SELECT id::STRING AS s FROM orders
      """)
  void refusesWithThePlace(String place, String problem, String sql) {
    assertThatThrownBy(() -> plan(sql.replace('~', '\n')))
        .hasMessageContaining(problem)
        .isInstanceOfSatisfying(
            QueryException.class,
            e -> {
              assertThat(e.line() + ":" + e.column()).isEqualTo(place);
              assertThat(e.missingTable()).isEmpty();
            });
  }

  @ParameterizedTest
  @CsvSource({"refunds, shop.refunds", "crm.people, crm.people", "`a.b`.c, a.b.c"})
  void namesTheMissingTable(String written, String name) {
    assertThatThrownBy(() -> plan("SELECT o.id FROM orders o, " + written))
        .isInstanceOfSatisfying(
            QueryException.class, e -> assertThat(e.missingTable()).contains(name));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      PT6H true ts seen | SELECT c.ts, s.ad FROM clicks c LEFT JOIN shows s ON s.ad = c.ad AND s.seen BETWEEN c.ts AND c.ts + INTERVAL '6' HOUR
      PT3H false ts ts  | SELECT c.ts, s.ad FROM clicks c FULL JOIN shows s ON c.ts <= s.ts + INTERVAL '1' HOUR AND s.ts < TIMESTAMPADD(HOUR, 1, c.ts) AND c.ad = s.ad
      PT1H true ts      | SELECT FLOOR(ts TO HOUR) AS h, tag, MAX(seen) AS seen FROM clicks, UNNEST(tags) AS t(tag) GROUP BY FLOOR(ts TO HOUR), tag
                        | SELECT c.ad FROM clicks c JOIN shows s ON s.ad = c.ad AND s.ts >= c.ts AND c.ts <= s.ts + INTERVAL '1' HOUR
                        | SELECT s.ts, COUNT(*) AS n FROM clicks c LEFT JOIN shows s ON s.ts = c.ts GROUP BY s.ts
                        | SELECT ts, COUNT(*) AS n FROM orders GROUP BY ts
                        | SELECT ts, COUNT(*) AS n FROM other_view GROUP BY ts
      """)
  void findsTheReach(String expected, String sql) {
    TimeReach reach = plan(sql).reach();
    assertThat(
            reach == null
                ? null
                : reach.reach()
                    + " "
                    + reach.isInResult()
                    + " "
                    + String.join(" ", reach.timeColumns().values()))
        .isEqualTo(expected);
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      PT25H true ts ts  | SELECT CAST(c.ts AS DATE) AS d, COUNT(*) AS n FROM clicks c JOIN shows s ON s.ad = c.ad AND s.ts BETWEEN c.ts - INTERVAL '1' HOUR AND c.ts GROUP BY CAST(c.ts AS DATE)
      PT1H true ts ts   | SELECT s.ts FROM clicks c RIGHT JOIN shows s ON s.ad = c.ad AND s.ts BETWEEN c.ts - INTERVAL '1' HOUR AND c.ts
      PT3H false ts ts  | SELECT ad FROM shows s WHERE NOT EXISTS (SELECT 1 FROM clicks c WHERE c.ad = s.ad AND c.ts > s.ts + INTERVAL '2' HOUR AND c.ts < s.ts + INTERVAL '3' HOUR)
      PT744H true ts ts | SELECT DISTINCT FLOOR(ts TO MONTH) AS m FROM (SELECT ts FROM clicks UNION ALL SELECT ts FROM shows)
      PT1H true ts      | SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY h ORDER BY c DESC) AS n FROM (SELECT FLOOR(ts TO HOUR) AS h, ad, COUNT(*) AS c FROM clicks GROUP BY FLOOR(ts TO HOUR), ad)) WHERE n <= 3
                        | SELECT a.ad FROM clicks a JOIN clicks b ON a.ts = b.seen
                        | SELECT ts, COUNT(*) AS n FROM clicks GROUP BY ROLLUP(ts)
                        | SELECT ad, MAX(ts) AS ts FROM clicks GROUP BY ad
                        | SELECT ad, ts FROM clicks
      """)
  void findsMoreReaches(String expected, String sql) {
    findsTheReach(expected, sql);
  }

  private static ViewQuery plan(String sql, String... key) {
    return ViewQuery.plan(sql, List.of(key), "shop.totals", CATALOG, new Configuration());
  }

  private static void create(String name, String key, Types.NestedField... columns) {
    CATALOG
        .buildTable(TableIdentifier.of("shop", name), new Schema(columns))
        .withProperty("tidewater.key", key)
        .create();
  }
}
