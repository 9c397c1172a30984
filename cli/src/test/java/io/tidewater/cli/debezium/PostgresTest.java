package io.tidewater.cli.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Mirrors two busy tables of a real PostgreSQL through Debezium, while the jobs and the connector
 * are killed. {@code -Dseed=N} repeats a run's statements, though not how its sessions interleave.
 */
@Tag("slow")
class PostgresTest {

  private static final int PARTITIONS = 3;
  private static final int CHECKPOINT_MILLIS = 500;

  /** How many records a job must commit before it is killed. */
  private static final int STRETCH = 150;

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @AutoClose private Postgres postgres;
  private Path debezium;
  private Random random;

  @BeforeEach
  void startDatabase() throws IOException {
    var setup = PostgresSetup.of(PostgresTest.class);
    random = setup.random();
    debezium = setup.debezium();
    postgres = new Postgres(setup.bin(), directory.resolve("postgres.log"));
  }

  @Test
  void theTablesEqualTheDatabases() throws Exception {
    postgres.execute("CREATE TYPE mood AS ENUM ('calm', 'rough')");
    try (var connector = new PostgresConnector(postgres, BROKER, debezium, directory);
        var full = new Mirror(connector, "full_identity", true);
        var keyed = new Mirror(connector, "default_identity", false)) {
      List<Mirror> mirrors = List.of(full, keyed);
      List<PostgresTable> tables = List.of(full.table, keyed.table);
      startWithATransactionInFlight(connector, tables);

      var writers = new PostgresWriters(postgres, tables, random);
      try (writers) {
        for (Mirror mirror : mirrors) {
          mirror.start(1);
        }
        byte[] earlyPlace = connector.place();
        for (Mirror mirror : mirrors) {

          mirror.awaitRead(PostgresTable.FIRST_ROWS + STRETCH);
          mirror.kill();
          mirror.start(2);
        }
        for (Mirror mirror : mirrors) {
          mirror.awaitRead(mirror.readAtKills.get(0) + 1);
          mirror.addColumn();
        }
        connector.restartFrom(earlyPlace);
        connector.catchUp();
        for (Mirror mirror : mirrors) {
          mirror.awaitRead(mirror.pipeline.count("read") + STRETCH);
          mirror.kill();
        }
        // A third run finds new changes, whatever the second had committed.
        for (Mirror mirror : mirrors) {
          mirror.awaitSent(mirror.readAtKills.get(1) + STRETCH);
        }
      }
      try (var setAside = new SetAsideUpdates(postgres, connector, BROKER, directory)) {
        connector.catchUp();
        setAside.assertMended();
      }

      assertThat(full.finish().keyChanges()).as("key changes").isPositive();
      PostgresTopic sent = keyed.finish();
      assertThat(sent.unavailableValues()).as("unavailable values").isPositive();
      assertThat(sent.keyChanges()).as("key changes without the old row").isPositive();
    }
  }

  /**
   * The hardest start: an update that is earlier in the log than the snapshot, and commits after
   * it. PostgreSQL waits twice for open transactions as it makes a slot, and not for a third.
   */
  private void startWithATransactionInFlight(
      PostgresConnector connector, List<PostgresTable> tables) throws IOException, SQLException {
    try (Connection first = postgres.connect();
        Connection second = postgres.connect();
        Connection third = postgres.connect()) {
      Postgres.execute(first, "BEGIN; SELECT txid_current()");
      connector.start();
      connector.awaitThat("the slot waited", () -> isWaitedFor(first));
      Postgres.execute(second, "BEGIN; SELECT txid_current()");
      Postgres.execute(first, "COMMIT");
      connector.awaitThat("the slot waited again", () -> isWaitedFor(second));
      Postgres.execute(third, "BEGIN");
      for (PostgresTable table : tables) {
        Postgres.execute(
            third,
            "UPDATE %s SET word = 'in flight' WHERE id = %d"
                .formatted(table.name(), PostgresTable.QUIET_KEY));
      }
      Postgres.execute(second, "COMMIT");
      connector.awaitThat(
          "the slot was made",
          () ->
              hasRows(first, "SELECT FROM pg_replication_slots WHERE confirmed_flush_lsn > '0/0'"));
      Postgres.execute(third, "COMMIT");
    }
  }

  private static boolean isWaitedFor(Connection session) throws SQLException {
    return hasRows(
        session, "SELECT FROM pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))");
  }

  private static boolean hasRows(Connection session, String query) throws SQLException {
    try (Statement statement = session.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      return rows.next();
    }
  }

  /** One table of the database, and the pipeline that follows it. */
  private final class Mirror implements AutoCloseable {
    private final List<Long> readAtKills = new ArrayList<>();
    private final PostgresConnector connector;
    private final PostgresTable table;
    private final TestPipeline pipeline;
    private CliProcess job;

    Mirror(PostgresConnector connector, String name, boolean isIdentityFull)
        throws IOException, SQLException {
      this.connector = connector;
      table = new PostgresTable(postgres, name, isIdentityFull, random);
      Path folder = Files.createDirectory(directory.resolve(name));
      pipeline =
          new TestPipeline(BROKER, folder, connector.newTopic(name, PARTITIONS))
              .with("name", BROKER.newName())
              .withSource("format", "debezium-json")
              .with("upsert", "{key: id}")
              .with("checkpoint-interval", CHECKPOINT_MILLIS + "ms")
              .without("columns")
              .without("event-time");
    }

    void start(int parallelism) throws IOException {
      List<String> options = List.of("-Djava.io.tmpdir=" + directory);
      Object[] arguments = pipeline.arguments("run", "--parallelism", parallelism);
      job = pipeline.cli().spawnWith(List.of(), options, arguments);
    }

    void awaitRead(long records) {
      awaitThat(records + " records were committed", () -> pipeline.count("read") >= records);
    }

    void awaitSent(long records) {
      connector.awaitThat(
          records + " records were sent", () -> BROKER.read(pipeline.name()).size() >= records);
    }

    void addColumn() throws SQLException {
      table.add(postgres, PostgresColumn.ADDED);
      awaitThat(
          "the running job added the column",
          () -> pipeline.table().schema().findField(PostgresColumn.ADDED.name()) != null);
    }

    void kill() throws IOException, InterruptedException {
      Thread.sleep(random.nextInt(CHECKPOINT_MILLIS));
      job.kill();
      assertThat(job.outcome().exits(128 + 9).err()).doesNotContain("Restarting");
      job.close();
      job = null;
      readAtKills.add(pipeline.count("read"));
    }

    /** Reads the rest of the topic, and checks the table and what the run went through. */
    PostgresTopic finish() throws IOException, SQLException {
      pipeline.catchUp("--parallelism", 3);
      assertThat(pipeline.deadLetters().stream().map(letter -> letter.get("reason"))).isEmpty();
      PostgresRows.assertEqual(pipeline.rows(), postgres, table.name());

      var topic = PostgresTopic.read(BROKER, pipeline.name());
      assertThat(pipeline.count("read")).isEqualTo(topic.records());
      assertThat(readAtKills)
          .hasSize(2)
          .doesNotHaveDuplicates()
          .allMatch(read -> read > PostgresTable.FIRST_ROWS && read < topic.records());
      assertThat(topic.count("r")).as("snapshot rows").isEqualTo(PostgresTable.FIRST_ROWS);
      assertThat(List.of("c", "u", "d")).allMatch(op -> topic.count(op) > 0);
      assertThat(topic.repeats()).as("changes sent twice").isPositive();
      assertThat(topic.positionsOf(PostgresTable.QUIET_KEY).distinct().toList())
          .as("the positions of the snapshot and of the update that was in flight")
          .hasSize(2)
          .isSortedAccordingTo(Comparator.reverseOrder());
      return topic;
    }

    private void awaitThat(String what, Callable<Boolean> condition) {
      connector.awaitThat(
          what,
          () -> {
            if (!job.isAlive()) {
              throw new IllegalStateException("The job ended: " + job.outcome());
            }
            return condition.call();
          });
    }

    @Override
    public void close() throws IOException {
      if (job != null) {
        job.close();
      }
      pipeline.close();
    }
  }
}
