package io.tidewater.cli.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Mirrors a table of a real MySQL through a fail-over to a replica with lower positions, with no
 * option that tells of it. {@code -Dseed=N} repeats a run's statements.
 */
@Tag("slow")
class MySqlFailOverTest {
  private static final String PROGRAMS = "TIDEWATER_MYSQL_BIN";
  private static final int KEYS = 200;
  private static final int TRANSACTIONS = 40;

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose private MySql primary;
  @AutoClose private MySql replica;
  private Path debezium;
  private Random random;

  @BeforeEach
  void startServers() throws IOException, SQLException {
    String bin = System.getenv().getOrDefault(PROGRAMS, "");
    String build = System.getProperty("debezium.build", "");
    boolean isReady = !bin.isEmpty() && !build.isEmpty();
    String advice = "Use -Ppostgres, and set " + PROGRAMS + " to MySQL's bin, as .ci/run does.";
    if ("true".equals(System.getenv("CI"))) {
      assertThat(isReady).as(advice).isTrue();
    }
    assumeTrue(isReady, advice);
    long seed = Long.getLong("seed", new Random().nextLong());
    System.out.println("MySqlFailOverTest: -Dseed=" + seed);
    random = new Random(seed);
    debezium = Path.of(build);
    primary = new MySql(Path.of(bin).toAbsolutePath(), 1, directory.resolve("primary.log"));
    replica = new MySql(Path.of(bin).toAbsolutePath(), 2, directory.resolve("replica.log"));
    primary.awaitReady();
    replica.awaitReady();
    // As if the primary had been in service for longer.
    primary.execute("RESET BINARY LOGS AND GTIDS TO 500");
    replica.follow(primary);
  }

  @Test
  void theTableEqualsTheNewPrimarys() throws Exception {
    primary.execute(
        "CREATE DATABASE shop",
        "CREATE TABLE shop.marks (mark CHAR(36) PRIMARY KEY)",
        "CREATE TABLE shop.items (id INT PRIMARY KEY, stock BIGINT, note VARCHAR(200))",
        """
        INSERT INTO shop.items WITH RECURSIVE ids (id) AS
          (SELECT 0 UNION ALL SELECT id + 2 FROM ids WHERE id + 2 < %d) SELECT id, 0, 'first' FROM ids
        """
            .formatted(KEYS));
    try (var connector = new MySqlConnector(BROKER, debezium, directory);
        TestPipeline pipeline =
            new TestPipeline(BROKER, directory, connector.newTopic("items", 3))
                .with("name", BROKER.newName())
                .withSource("format", "debezium-json")
                .with("upsert", "{key: id}")
                .without("columns")
                .without("event-time")) {
      connector.start(primary);
      connector.catchUp(primary);
      transact(primary);
      connector.catchUp(primary);
      byte[] earlyPlace = connector.relay.placeWith("server_id");

      try (CliProcess job = spawn(pipeline)) {
        transact(primary);
        connector.catchUp(primary);
        awaitAllRead(connector, pipeline, job);

        // The new primary will send a stretch again, and then one that the old primary never sent.
        connector.relay.killAndRewind(earlyPlace);
        transact(primary);
        replica.catchUpWith(primary);
        primary.kill();
        replica.promote();
        connector.start(replica);
        transact(replica);
        connector.catchUp(replica);
        awaitAllRead(connector, pipeline, job);
        assertEqual(pipeline);

        transact(replica);
        job.kill();
        assertThat(job.outcome().exits(128 + 9).err()).doesNotContain("Restarting");
      }
      transact(replica);
      connector.catchUp(replica);
      pipeline.catchUp("--parallelism", 2);

      assertEqual(pipeline);
      assertThat(pipeline.deadLetters()).isEmpty();
      pipeline.command("audit").exits(0);
      assertTheRunWasHard(changesIn(pipeline));
    }
  }

  /** Each transaction changes a few rows several times, and now and then a row's key. */
  private void transact(MySql server) throws SQLException {
    List<String> statements = new ArrayList<>();
    for (int i = 0; i < TRANSACTIONS; i++) {
      statements.add("BEGIN");
      int first = random.nextInt(KEYS - 4);
      for (int left = 2 + random.nextInt(6); left > 0; left--) {
        statements.add(statement(first + random.nextInt(3)));
      }
      statements.add(random.nextInt(10) == 0 ? "ROLLBACK" : "COMMIT");
    }
    server.execute(statements.toArray(String[]::new));
  }

  private String statement(int id) {
    String note = ("note" + random.nextInt(1000)).repeat(10);
    return switch (random.nextInt(6)) {
      case 0 -> "DELETE FROM shop.items WHERE id = " + id;
      case 1 -> "UPDATE IGNORE shop.items SET id = id + 1 WHERE id = " + id;
      case 2, 3 -> "REPLACE INTO shop.items VALUES (%d, 0, '%s')".formatted(id, note);
      // Its rows are numbered from 0 again, so a row's later change can have the lower number.
      default ->
          "UPDATE shop.items SET stock = stock + %d WHERE id BETWEEN %d AND %d"
              .formatted(1 + random.nextInt(1000), id, id + 2);
    };
  }

  private CliProcess spawn(TestPipeline pipeline) throws IOException {
    return pipeline
        .cli()
        .spawnWith(List.of(), List.of("-Djava.io.tmpdir=" + directory), pipeline.arguments("run"));
  }

  private static void awaitAllRead(MySqlConnector connector, TestPipeline pipeline, CliProcess job)
      throws IOException {
    int sent = BROKER.read(pipeline.name()).size();
    connector.relay.awaitThat(
        sent + " records were committed",
        () -> {
          if (!job.isAlive()) {
            throw new IllegalStateException("The job ended: " + job.outcome());
          }
          return pipeline.count("read") >= sent;
        });
  }

  private void assertEqual(TestPipeline pipeline) throws SQLException {
    assertThat(pipeline.cells("id stock note"))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(replica.query("SELECT * FROM shop.items"));
  }

  /** One change of a row, and where the log had it. */
  private record Change(String op, int id, String gtid, String file, long position) {}

  private static List<Change> changesIn(TestPipeline pipeline) throws IOException {
    List<Change> changes = new ArrayList<>();
    for (var record : BROKER.read(pipeline.name())) {
      if (record.value() != null) {
        JsonNode change = Json.parse(new String(record.value(), UTF_8)).required("payload");
        JsonNode source = change.required("source");
        changes.add(
            new Change(
                change.required("op").asText(),
                Json.parse(new String(record.key(), UTF_8)).requiredAt("/payload/id").asInt(),
                source.required("gtid").asText(),
                source.required("file").asText(),
                source.required("pos").asLong()));
      }
    }
    return changes;
  }

  private void assertTheRunWasHard(List<Change> changes) throws SQLException {
    String newServer = replica.query("SELECT @@server_uuid").get(0);
    List<Change> ofOldLog = changes.stream().filter(each -> each.file.endsWith(".000500")).toList();
    List<Change> ofNewLog = changes.stream().filter(each -> !ofOldLog.contains(each)).toList();

    assertThat(ofOldLog).extracting(Change::op).contains("r", "c", "u", "d");
    assertThat(ofNewLog)
        .as("positions fell, and no new snapshot was taken")
        .allMatch(each -> each.file.compareTo(ofOldLog.get(0).file) < 0 && !each.op.equals("r"))
        .anyMatch(each -> each.gtid.startsWith(newServer));
    assertThat(ofNewLog.stream().map(Change::gtid))
        .as("transactions that both servers sent")
        .containsAnyElementsOf(ofOldLog.stream().map(Change::gtid).toList());
    assertThat(ofNewLog.stream().distinct().count())
        .as("compression gives two changes of a row one position")
        .isLessThan(ofNewLog.size());
  }
}
