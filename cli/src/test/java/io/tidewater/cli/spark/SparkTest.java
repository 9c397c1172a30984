package io.tidewater.cli.spark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Spark changes a table while a stream upserts into it. {@code -Dseed=N} repeats a run's keys,
 * though not how the two writers interleave.
 */
@Tag("slow")
@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SparkTest {
  /** Without this, any delete file that the stream adds meanwhile is a conflict for Spark. */
  private static final String ON_THE_COLD_DAY = "at < TIMESTAMP \"2020-01-02 00:00:00\"";

  private static final String EVERY_FILE = ", options => map('rewrite-all', 'true')";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir static Path directory;

  private static Spark spark;

  private String name;
  private String table;
  private String noteColumn = "note";
  private TestPipeline pipeline;
  private Traffic traffic;
  private BackgroundCommand run;

  @BeforeEach
  void startSparkOnce() throws IOException {
    String build = System.getProperty("spark.build", "");
    String advice = "Use -Pspark, as .ci/run does.";
    if ("true".equals(System.getenv("CI"))) {
      assertThat(build).as(advice).isNotEmpty();
    }
    assumeTrue(!build.isEmpty(), advice);
    if (spark == null) {
      spark = new Spark(Path.of(build), directory, Home.open(directory.resolve("home")).catalog());
    }
  }

  @AfterAll
  static void stopSpark() {
    if (spark != null) {
      spark.close();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void theStreamAndSparkKeepEachOthersWork(int format) throws Exception {
    long seed = Long.getLong("seed", new Random().nextLong());
    System.out.println("SparkTest on format " + format + ": -Dseed=" + seed);
    name = "shop.orders_v" + format;
    table = Spark.CATALOG + "." + name;
    try (var opened = newPipeline(format);
        var flowing = new Traffic(opened, seed);
        var running = opened.start("--parallelism", 2, "--no-maintain")) {
      pipeline = opened;
      traffic = flowing;
      run = running;
      traffic.sendCold(0, Traffic.COLD_KEYS, 10);
      awaitCommit();

      edit("merge-on-read", 0);
      compact();
      edit("copy-on-write", 10);
      rewriteManifests();
      expire();
      evolve();

      traffic.pause(true);
      awaitCommit();
      assertThat(run.stop().exits(0).err()).doesNotContain("Restarting");
      assertThat(pipeline.count("read")).isEqualTo(traffic.sent());
      assertBothReadTheOracle();
      maintain(format);
    }
  }

  @Test
  void eachReadsTheOthersVariants() throws IOException {
    name = "shop.bodies";
    table = Spark.CATALOG + "." + name;
    String body = "{\"a\":[1,2.5,null,true],\"big\":12345678901234567890.123456789,\"s\":\"ø\"}";
    try (var opened = new TestPipeline(BROKER, directory, 1)) {
      pipeline =
          opened
              .with("columns", "{id: string, revision: long, at: timestamptz, body: variant}")
              .with("table", "{name: %s}".formatted(name));
      pipeline.send(
          0, withBody("a", 1, body), withBody("b", 1, "{\"s\":\"old\"}"), withBody("c", 1, "null"));
      pipeline.catchUp();
      assertSparkReads(body, "{\"s\":\"old\"}", "null");
      assertThat(
              spark.sql(
                  "SELECT id FROM %s WHERE variant_get(body, '$.a[1]', 'decimal(2,1)') = 2.5"
                      .formatted(table)))
          .map(row -> row.required("id").asText())
          .containsExactly("a");

      spark.sql(
          "ALTER TABLE %s SET TBLPROPERTIES ('write.parquet.shred-variants'='true')"
              .formatted(table));
      rewriteDataFiles("");
      assertThat(dataFiles())
          .allSatisfy(
              file ->
                  assertThat(Files.readString(Path.of(file.replaceFirst("^file:", "")), ISO_8859_1))
                      .contains("typed_value"));
      pipeline.send(0, withBody("b", 2, "[7]"));
      pipeline.catchUp();
      pipeline.command("audit").exits(0);
      pipeline.command("maintain", "--once").exits(0);

      assertThat(pipeline.rows())
          .map(row -> row.required("body").toString())
          .containsExactlyInAnyOrder(body, "[7]", "null");
      assertSparkReads(body, "[7]", "null");
    }
  }

  @Test
  void aViewOfEachAircraftsNextFlightsEqualsSparksAnswer() throws IOException {
    FlightPairs.assumeData();
    List<String> wanted = FlightPairs.bySpark(spark);
    System.out.println("Spark finds " + wanted.size() + " pairs");

    assertThat(FlightPairs.byView(BROKER, directory)).isNotEmpty().isEqualTo(wanted);
  }

  private void assertSparkReads(String... bodies) throws IOException {
    assertThat(
            spark.sql(
                "SELECT coalesce(to_json(body), 'null') AS body FROM %s ORDER BY id"
                    .formatted(table)))
        .map(row -> row.required("body").asText())
        .containsExactly(bodies);
  }

  private static String withBody(String id, int revision, String body) {
    return "{\"id\":\"%s\",\"revision\":%d,\"at\":\"2020-01-01T00:00:00Z\",\"body\":%s}"
        .formatted(id, revision, body);
  }

  private TestPipeline newPipeline(int format) {
    return new TestPipeline(BROKER, directory, 1)
        .with("columns", "{id: string, revision: long, at: timestamptz, note: string}")
        .with(
            "table",
            "{name: %s, partition-by: day(at), format-version: %d}".formatted(name, format))
        .with("checkpoint-interval", "1s");
  }

  /** Spark edits five cold keys from this number on, and the stream then comes back to three. */
  private void edit(String mode, int first) throws IOException {
    spark.sql(
        "ALTER TABLE %s SET TBLPROPERTIES ('write.delete.mode'='%s', 'write.update.mode'='%s')"
            .formatted(table, mode, mode));
    List<String> deleted = List.of(Traffic.cold(first), Traffic.cold(first + 2));
    List<String> updated =
        List.of(Traffic.cold(first + 1), Traffic.cold(first + 3), Traffic.cold(first + 4));

    spark.sql("DELETE FROM %s WHERE %s".formatted(table, isAmong(deleted)));
    deleted.forEach(traffic::noteDeleted);
    assertSparkWrote(mode);
    spark.sql(
        "UPDATE %s SET revision = 100, note = '%s' WHERE %s"
            .formatted(table, mode, isAmong(updated)));
    updated.forEach(id -> traffic.noteUpdated(id, 100, mode));
    assertSparkWrote(mode);

    // One returns, one loses to Spark's revision, and one beats it. Their neighbours may have
    // moved.
    traffic.sendCold(first + 2, first + 4, 50);
    traffic.sendCold(first + 4, first + 7, 101);
    assertScanReadsTheColdRows();
  }

  private void compact() throws IOException {
    rewriteDataFiles(", where => '" + ON_THE_COLD_DAY + "'");
    traffic.sendCold(20, 23, 11);
    traffic.sendCold(23, 25, 9);

    // A rewrite of the hot day nearly always loses to the stream, so it gets a lull.
    traffic.pause(true);
    rewriteDataFiles("");
    traffic.pause(false);
    traffic.sendCold(25, 27, 11);
    assertScanReadsTheColdRows();
  }

  private void rewriteDataFiles(String arguments) throws IOException {
    assertPositive(
        call("rewrite_data_files", EVERY_FILE + arguments), "rewritten_data_files_count");
  }

  private void rewriteManifests() throws IOException {
    // It loses whenever the stream replaces a manifest meanwhile, which on a slow machine is
    // always.
    traffic.pause(true);
    assertPositive(call("rewrite_manifests", ""), "rewritten_manifests_count");
    traffic.pause(false);
    traffic.sendCold(27, 29, 11);
  }

  /** Straight after a rewrite, so that files expire which the writers have only just used. */
  private void expire() throws IOException {
    rewriteDataFiles(", where => '" + ON_THE_COLD_DAY + "'");
    traffic.sendCold(36, 38, 11);
    String arguments = ", retain_last => 1, older_than => TIMESTAMP '%s'".formatted(Instant.now());
    assertPositive(call("expire_snapshots", arguments), "deleted_data_files_count");
    traffic.sendCold(29, 31, 11);
    assertScanReadsTheColdRows();
  }

  private void evolve() throws IOException {
    spark.sql("ALTER TABLE %s ADD COLUMN region string".formatted(table));
    spark.sql("ALTER TABLE %s RENAME COLUMN note TO remark".formatted(table));
    noteColumn = "remark";
    spark.sql("ALTER TABLE %s ADD PARTITION FIELD bucket(2, id)".formatted(table));
    traffic.sendCold(31, 34, 11);
    awaitCommit();
    traffic.sendCold(33, 36, 12);

    assertThat(load().schema().findField("region")).isNotNull();
    assertThat(load().spec().fields()).hasSize(2);
  }

  private void maintain(int format) throws IOException {
    String lineage =
        "SELECT id, _row_id, _last_updated_sequence_number FROM %s ORDER BY id".formatted(table);
    List<JsonNode> before = format == 3 ? spark.sql(lineage) : List.of();
    Set<String> files = dataFiles();

    pipeline.command("maintain", "--once").exits(0);

    assertThat(dataFiles()).as("files after compaction").isNotEqualTo(files);
    assertBothReadTheOracle();
    if (format == 3) {
      assertThat(before).allMatch(row -> row.required("_last_updated_sequence_number").isNumber());
      assertThat(before)
          .map(row -> row.required("_row_id").numberValue())
          .doesNotContainNull()
          .doesNotHaveDuplicates();
      assertThat(spark.sql(lineage)).isEqualTo(before);
    }
  }

  /** Spark's newest snapshot marks rows as deleted, or else replaces their files. */
  private void assertSparkWrote(String mode) {
    Snapshot newest = null;
    for (Snapshot snapshot : load().snapshots()) {
      newest = "spark".equals(snapshot.summary().get("engine-name")) ? snapshot : newest;
    }
    assertThat(newest).isNotNull();
    assertThat(newest.summary())
        .containsKey(
            mode.equals("merge-on-read") ? "added-position-deletes" : "deleted-data-files");
  }

  private void assertScanReadsTheColdRows() {
    awaitCommit();
    assertThat(orders(pipeline.rows()))
        .filteredOn(order -> order.id().startsWith("cold"))
        .containsExactlyInAnyOrderElementsOf(
            traffic.expected().stream().filter(order -> order.id().startsWith("cold")).toList());
  }

  private void assertBothReadTheOracle() throws IOException {
    String columns = "id, revision, date_format(at, \"yyyy-MM-dd'T'HH:mm:ssX\") AS at, remark";
    assertThat(orders(pipeline.rows()))
        .as("scan")
        .containsExactlyInAnyOrderElementsOf(traffic.expected());
    assertThat(orders(spark.sql("SELECT %s FROM %s".formatted(columns, table))))
        .as("Spark")
        .containsExactlyInAnyOrderElementsOf(traffic.expected());
  }

  private List<Order> orders(List<JsonNode> rows) {
    return rows.stream().map(row -> Order.ofRow(row, noteColumn)).toList();
  }

  private void awaitCommit() {
    pipeline.awaitRead(run, traffic.sent());
  }

  private JsonNode call(String procedure, String arguments) throws IOException {
    return spark
        .sql(
            "CALL %s.system.%s(table => '%s'%s)"
                .formatted(Spark.CATALOG, procedure, name, arguments))
        .get(0);
  }

  private Set<String> dataFiles() throws IOException {
    try (var tasks = load().newScan().planFiles()) {
      return StreamSupport.stream(tasks.spliterator(), false)
          .map(task -> task.file().location())
          .collect(Collectors.toSet());
    }
  }

  private Table load() {
    return pipeline.catalog().loadTable(TableIdentifier.parse(name));
  }

  private static void assertPositive(JsonNode result, String count) {
    assertThat(result.required(count).asLong()).as("%s of %s", count, result).isPositive();
  }

  private static String isAmong(List<String> ids) {
    return ON_THE_COLD_DAY + " AND id IN ('" + String.join("', '", ids) + "')";
  }
}
