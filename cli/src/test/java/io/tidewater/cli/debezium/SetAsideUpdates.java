package io.tidewater.cli.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/**
 * A table whose large values are set by a late update and by a dead letter, each followed by an
 * update that leaves the value out as unchanged.
 */
final class SetAsideUpdates implements AutoCloseable {
  private static final String TABLE = "set_aside";
  private static final String COLUMNS = "{id: int, at: timestamptz, n: %s, body: string}";
  private static final int LARGE = 4000;

  private final Postgres postgres;
  private final TestBroker broker;
  private final TestPipeline pipeline;

  /** Makes the table and all its changes. */
  SetAsideUpdates(Postgres postgres, PostgresConnector connector, TestBroker broker, Path directory)
      throws IOException, SQLException {
    this.postgres = postgres;
    this.broker = broker;
    pipeline =
        new TestPipeline(
                broker,
                Files.createDirectory(directory.resolve(TABLE)),
                connector.newTopic(TABLE, 1))
            .with("name", broker.newName())
            .withSource("format", "debezium-json")
            .with("upsert", "{key: id}")
            .with("columns", COLUMNS.formatted("{type: int, max: 10}"))
            .with("event-time", "{column: at}")
            .with("late", "{policy: hold}");
    postgres.execute(
        """
        CREATE TABLE %1$s (id integer PRIMARY KEY, at timestamptz, n integer, body text);
        ALTER TABLE %1$s ALTER body SET STORAGE EXTERNAL;
        INSERT INTO %1$s SELECT id, '2020-01-02Z', 1, repeat('o', %2$d) FROM generate_series(1, 2) id;
        UPDATE %1$s SET at = '2020-01-01Z', body = repeat('l', %2$d) WHERE id = 1;
        UPDATE %1$s SET n = 11, body = repeat('d', %2$d) WHERE id = 2;
        UPDATE %1$s SET at = '2020-01-03Z', n = 3
        """
            .formatted(TABLE, LARGE));
  }

  /** Call it once the connector has caught up. */
  void assertMended() throws IOException, SQLException {
    assertThat(PostgresTopic.read(broker, pipeline.name()).unavailableValues()).isEqualTo(2);
    pipeline.catchUp();
    assertThat(List.of(pipeline.count("held"), pipeline.count("dead"))).containsExactly(1L, 1L);
    assertThat(pipeline.cells("n body")).hasSize(2).containsOnly("3 " + "o".repeat(LARGE));

    pipeline.command("repair", "--until-caught-up").exits(0);
    pipeline.with("columns", COLUMNS.formatted("int"));
    pipeline.command("replay", "--until-caught-up").exits(0);

    PostgresRows.assertEqual(pipeline.rows(), postgres, TABLE);
    pipeline.command("audit").exits(0);
  }

  @Override
  public void close() {
    pipeline.close();
  }
}
