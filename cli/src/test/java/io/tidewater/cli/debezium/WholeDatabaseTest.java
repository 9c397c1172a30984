package io.tidewater.cli.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.ManyTables;
import io.tidewater.cli.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Mirrors a whole PostgreSQL database from one file, while it changes and the job is killed. */
@Tag("slow")
class WholeDatabaseTest {
  private static final int TABLES = 12;
  private static final List<String> WATCHED = List.of("mirror.t1", "mirror.t12");

  /** How many changes of the watched tables the job must commit before it is killed. */
  private static final int STRETCH = 20;

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  private final List<PostgresTable> tables = new CopyOnWriteArrayList<>();
  private ManyTables many;

  @Test
  void everyTableEqualsTheDatabases() throws Exception {
    var setup = PostgresSetup.of(WholeDatabaseTest.class);
    Random random = setup.random();
    try (var postgres = new Postgres(setup.bin(), directory.resolve("postgres.log"));
        var connector = new PostgresConnector(postgres, BROKER, setup.debezium(), directory);
        var pipeline = new ManyTables(BROKER, directory)) {
      many = pipeline;
      many.write(
          """
          job: upsert
          source: {topic-pattern: '%s\\.public\\.(.+)', format: debezium-json, brokers: BROKERS}
          table: {name: 'mirror.{1}'}
          """
              .formatted(connector.prefix()),
          "1s");
      postgres.execute("CREATE TYPE mood AS ENUM ('calm', 'rough')");
      for (int i = 1; i <= TABLES; i++) {
        createTable(i, postgres, connector, random);
      }
      connector.start();
      connector.awaitThat(
          "its snapshot began", () -> !BROKER.read(connector.prefix() + ".public.t1").isEmpty());

      try (var unused = new PostgresWriters(postgres, tables, random)) {
        try (CliProcess job = startJob(1)) {
          awaitRead(job, connector, WATCHED.size() * PostgresTable.FIRST_ROWS + STRETCH);
          createTable(TABLES + 1, postgres, connector, random);
          tables.get(0).add(postgres, PostgresColumn.ADDED);
          postgres.execute("UPDATE t1 SET added = 'new' WHERE id = " + PostgresTable.QUIET_KEY);
          await(
              job,
              connector,
              "the running job has the new table and the new column",
              () ->
                  many.count("mirror.t13", "read") >= PostgresTable.FIRST_ROWS
                      && many.table("mirror.t1").schema().findField("added") != null);
          kill(job);
        }
        try (CliProcess job = startJob(2)) {
          awaitRead(job, connector, read() + STRETCH);
          kill(job);
        }
      }
      connector.catchUp();
      many.tryToCatchUp("--from-table", "--parallelism", 3).exits(0);

      assertThat(BROKER.read(many.name() + ".dead")).isEmpty();
      assertThat(tables).hasSize(TABLES + 1);
      for (PostgresTable table : tables) {
        String name = "mirror." + table.name();
        PostgresRows.assertEqual(
            many.command("scan", "--table", name).exits(0).lines().stream()
                .map(Json::parse)
                .toList(),
            postgres,
            table.name());
        assertThat(many.count(name, "read"))
            .isEqualTo(BROKER.read(connector.prefix() + ".public." + table.name()).size());
      }
    }
  }

  private void createTable(
      int number, Postgres postgres, PostgresConnector connector, Random random)
      throws SQLException {
    connector.newTopic("t" + number, 1 + number % 3);
    tables.add(new PostgresTable(postgres, "t" + number, number % 2 == 0, random));
  }

  private CliProcess startJob(int parallelism) throws IOException {
    return many.cli()
        .spawnWith(
            List.of(),
            List.of("-Djava.io.tmpdir=" + directory),
            many.arguments("run", "--parallelism", parallelism));
  }

  private long read() {
    return WATCHED.stream().mapToLong(table -> many.count(table, "read")).sum();
  }

  private void awaitRead(CliProcess job, PostgresConnector connector, long records) {
    await(job, connector, records + " records were committed", () -> read() >= records);
  }

  private static void await(
      CliProcess job, PostgresConnector connector, String what, Callable<Boolean> condition) {
    connector.awaitThat(
        what,
        () -> {
          if (!job.isAlive()) {
            throw new IllegalStateException("The job ended: " + job.outcome());
          }
          return condition.call();
        });
  }

  private static void kill(CliProcess job) throws IOException, InterruptedException {
    job.kill();
    assertThat(job.outcome().exits(128 + 9).err())
        .doesNotContain("Restarting")
        .doesNotContain("stopped");
  }
}
