package io.tidewater.jobs.sql;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tidewater.jobs.testing.JobRig;
import io.tidewater.jobs.view.ViewRig;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.progress.TableProgress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;
import org.apache.flink.util.ExceptionUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * The connector of {@code tidewater-sinks}. It is tested here, where Flink's planner is at hand.
 */
@Tag("slow")
class SqlConnectorTest {
  @RegisterExtension static final MiniClusterExtension FLINK = JobRig.cluster(8);

  private static final String KEYED =
      "id BIGINT, customer STRING, cents BIGINT, PRIMARY KEY (id) NOT ENFORCED";
  private static final String BOUNDED = ", 'bounded' = 'true'";
  private static final String BY_CENTS = ", 'order-by' = 'cents'";
  private static final Map<String, String> BATCH = Map.of("execution.runtime-mode", "batch");
  private static final Map<String, String> CHECKPOINTS =
      Map.of("execution.checkpointing.interval", "100ms");

  @TempDir Path directory;
  @AutoClose ViewRig rig;
  private TableEnvironment sql;

  @BeforeEach
  void createOrders() throws IOException {
    rig = new ViewRig(directory);
    rig.create(
        "shop.orders",
        required(1, "id", Types.LongType.get()),
        optional(2, "customer", Types.StringType.get()),
        optional(3, "cents", Types.LongType.get()));
    rig.put("shop.orders", 1L, "ann", 100L).put("shop.orders", 2L, "ann", 200L).commit();
    session(CHECKPOINTS);
  }

  @Test
  void theNewestRowWinsInATableThatItCreatesAndThatRemembersItsOrder() throws Exception {
    declare("latest", KEYED, BY_CENTS);
    sql.executeSql("INSERT INTO latest VALUES (1, 'new', 3), (1, 'old', 2), (2, 'old', 1)").await();
    session(CHECKPOINTS);
    declare("latest", "cents INT, customer STRING, id BIGINT", "");
    sql.executeSql("INSERT INTO latest VALUES (1, 'older', 1), (2, 'new', 2)").await();

    assertThat(rig.rows("shop.latest")).containsExactlyInAnyOrder("1 new 3", "2 new 2");
  }

  @Test
  void anAggregateThatTakesRowsBackEndsRightAcrossASavepointAndLostState() throws Exception {
    JobClient job =
        startTotals(
            Map.of(
                "table.exec.mini-batch.enabled",
                "true",
                "table.exec.mini-batch.allow-latency",
                "50ms",
                "table.exec.mini-batch.size",
                "1"));
    awaitTotals(job, "ann 300");
    rig.put("shop.orders", 1L, "bo", 100L).put("shop.orders", 2L, "bo", 50L).commit();
    awaitTotals(job, "bo 150");
    assertThat(TableProgress.of(rig.table("shop.totals"), TableProgress.LIVE).watermark()).isNull();
    job.cancel().get();
    job.getJobExecutionResult().handle((result, failure) -> true).get();

    rig.put("shop.orders", 1L, "ann", 100L).commit();
    job = startTotals(Map.of());
    awaitTotals(job, "ann 100", "bo 50");
    String state =
        job.stopWithSavepoint(false, directory.toUri().toString(), SavepointFormatType.CANONICAL)
            .get();

    rig.delete("shop.orders", 2L).put("shop.orders", 1L, "ann", 1L).commit();
    job = startTotals(Map.of("execution.state-recovery.path", state));
    awaitTotals(job, "ann 1");
    job.cancel().get();
    job.getJobExecutionResult().handle((result, failure) -> true).get();
  }

  @Test
  @Tag("soak")
  void withoutCheckpointsItReadsEachUpdateWithTheRowBefore() throws Exception {
    session(Map.of());
    declare("orders", KEYED, ", 'poll-interval' = '20ms'");
    try (CloseableIterator<Row> rows = sql.executeSql("SELECT cents FROM orders").collect()) {
      assertThat(take(rows, 2)).containsExactlyInAnyOrder("+I[100]", "+I[200]");
      rig.put("shop.orders", 1L, "unread", 100L).put("shop.orders", 2L, "ann", 250L).commit();
      assertThat(take(rows, 2)).containsExactly("-U[200]", "+U[250]");
    }
  }

  @Test
  @Tag("soak")
  void aDeclaredKeyIsVerifiedInAStreamAndInABatch() {
    for (Map<String, String> mode : List.of(CHECKPOINTS, BATCH)) {
      session(mode);
      declare(
          "orders", "customer STRING, cents BIGINT, PRIMARY KEY (customer) NOT ENFORCED", BOUNDED);
      assertThatThrownBy(() -> all("SELECT cents FROM orders"))
          .hasStackTraceContaining("two rows with the same customer");
    }
  }

  @Test
  @Tag("soak")
  void everyTypeGoesInAndComesOutOfABatch() throws Exception {
    rig.catalog()
        .buildTable(
            TableIdentifier.of("shop", "typed"),
            new Schema(
                optional(1, "u", Types.UUIDType.get()),
                optional(2, "t", Types.TimeType.get()),
                optional(3, "v", Types.VariantType.get()),
                optional(
                    4,
                    "m",
                    Types.MapType.ofOptional(
                        5, 6, Types.UUIDType.get(), Types.TimestampNanoType.withoutZone()))))
        .withProperty("format-version", "3")
        .create();
    String id = "0f8fad5b-d9cb-469f-a165-70867728950e";
    String columns = "u STRING, t TIMESTAMP(6), v STRING, m MAP<STRING, TIMESTAMP(9)>";
    declare("typed", columns, "");
    sql.executeSql(
            "INSERT INTO typed VALUES ('%1$s', TIMESTAMP '1970-01-01 10:00:00.000001', '{\"a\":1.10}', MAP['%1$s', TIMESTAMP '2026-03-02 10:00:00.000000001'])"
                .formatted(id))
        .await();

    session(BATCH);
    declare("typed", columns + ", PRIMARY KEY (u) NOT ENFORCED", "");
    assertThat(rig.rows("shop.typed").get(0)).startsWith(id + " 10:00:00.000001 ");
    assertThat(all("SELECT t, v, m FROM typed WHERE u = '" + id + "'"))
        .containsExactly(
            "+I[1970-01-01T10:00:00.000001, {\"a\":1.10}, {"
                + id
                + "=2026-03-02T10:00:00.000000001}]");
  }

  @Test
  void twoScansOfATableShareOneSource() {
    declare("orders", KEYED, "");
    String plan =
        sql.explainSql(
            "SELECT a.cents, b.id FROM orders a JOIN orders b ON a.customer = b.customer",
            ExplainDetail.JSON_EXECUTION_PLAN);
    assertThat(plan).containsOnlyOnce("\"pact\" : \"Data Source\"");
  }

  @Test
  @Tag("soak")
  void theTablesWatermarkClosesAWindow() throws Exception {
    rig.create(
        "shop.clicks",
        required(1, "id", Types.LongType.get()),
        optional(2, "at", Types.TimestampType.withZone()));
    TableSink clicks =
        TableSink.builder(rig.properties(), "shop.clicks").key("id").orderBy("_version").build();
    var flink =
        StreamExecutionEnvironment.getExecutionEnvironment(Configuration.fromMap(CHECKPOINTS));
    clicks.writeRows(
        flink
            .setParallelism(1)
            .fromData(999L, 1000L)
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.forGenerator(context -> new JustBehind()))
            .map(
                at -> GenericRowData.of(at, TimestampData.fromEpochMillis(at), 1L),
                InternalTypeInfo.of(clicks.rowType())));
    flink.execute();
    declare("clicks", "`at` TIMESTAMP_LTZ(3), WATERMARK FOR `at` AS SOURCE_WATERMARK()", "");
    declare("counts", "n BIGINT", ", 'record-watermark' = 'true'");
    JobClient job =
        sql.executeSql(
                "INSERT INTO counts SELECT COUNT(*) FROM TUMBLE(TABLE clicks, DESCRIPTOR(`at`), INTERVAL '1' SECOND) GROUP BY window_start, window_end")
            .getJobClient()
            .orElseThrow();
    awaitRows(job, "shop.counts", "1");
    job.cancel().get();
    job.getJobExecutionResult().handle((result, failure) -> true).get();
    assertThat(TableProgress.of(rig.table("shop.counts"), TableProgress.LIVE).watermark())
        .isEqualTo(Instant.ofEpochSecond(1));
  }

  @Test
  void whatWouldGoWrongIsRefusedAtPlanningWithoutShowingASecret() {
    declare("orders", KEYED, "");
    declare("ordered", KEYED, BY_CENTS);
    declare("appended", "id BIGINT", "");
    declare("misspelt", KEYED, ", 'order_by' = 'cents'");
    declare("missing", KEYED, "");
    rig.table("shop.orders").updateProperties().set("tidewater.history", "at").commit();
    Map.of(
            "INSERT INTO ordered SELECT * FROM orders", "while its cents does not",
            "INSERT INTO appended SELECT id FROM orders", "declare a PRIMARY KEY",
            "INSERT INTO misspelt VALUES (1, 'a', 1)", "order_by",
            "INSERT INTO orders VALUES (1, 'a', 1)",
                "a pipeline or a TableStream writes shop.orders",
            "SELECT * FROM misspelt", "order_by",
            "SELECT * FROM missing", "has no table shop.missing")
        .forEach(
            (statement, reason) ->
                assertThat(
                        ExceptionUtils.stringifyException(
                            catchThrowable(() -> sql.explainSql(statement))))
                    .contains(reason)
                    .doesNotContain("hunter2"));
    assertThat(rig.catalog().tableExists(TableIdentifier.of("shop", "ordered"))).isFalse();
  }

  private JobClient startTotals(Map<String, String> more) {
    Map<String, String> options = new HashMap<>(CHECKPOINTS);
    options.putAll(more);
    session(options);
    declare("orders", KEYED, ", 'poll-interval' = '20ms'");
    declare("totals", "customer STRING, cents BIGINT, PRIMARY KEY (customer) NOT ENFORCED", "");
    return sql.executeSql(
            "INSERT INTO totals SELECT customer, SUM(cents) FROM orders GROUP BY customer")
        .getJobClient()
        .orElseThrow();
  }

  private void awaitTotals(JobClient job, String... rows) throws Exception {
    awaitRows(job, "shop.totals", rows);
  }

  private void awaitRows(JobClient job, String table, String... rows) throws Exception {
    Awaitility.await()
        .atMost(Duration.ofSeconds(Long.getLong("patience", 60)))
        .pollInterval(Duration.ofMillis(20))
        .failFast(() -> job.getJobExecutionResult().getNow(null))
        .untilAsserted(() -> assertThat(rig.rows(table)).containsExactlyInAnyOrder(rows));
  }

  private void session(Map<String, String> options) {
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                "parallelism.default",
                "2",
                "restart-strategy.type",
                "none",
                "pipeline.generic-types",
                "false",
                "table.local-time-zone",
                "UTC"));
    options.forEach(settings::setString);
    sql = TableEnvironment.create(settings);
  }

  private void declare(String name, String columns, String options) {
    StringBuilder with = new StringBuilder("'catalog.credential' = 'hunter2'" + options);
    rig.properties()
        .forEach((key, value) -> with.append(", 'catalog.%s' = '%s'".formatted(key, value)));
    sql.executeSql(
        "CREATE TABLE %1$s (%2$s) WITH ('connector' = 'tidewater', 'table-name' = 'shop.%1$s', %3$s)"
            .formatted(name, columns, with));
  }

  private List<String> all(String query) throws Exception {
    try (CloseableIterator<Row> rows = sql.executeSql(query).collect()) {
      return CollectionUtil.iteratorToList(rows).stream().map(Row::toString).toList();
    }
  }

  private static List<String> take(Iterator<Row> rows, int count) {
    return Stream.generate(rows::next).limit(count).map(Row::toString).toList();
  }

  private static final class JustBehind implements WatermarkGenerator<Long> {
    @Override
    public void onEvent(Long at, long none, WatermarkOutput output) {
      output.emitWatermark(new Watermark(at - 1));
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }
}
