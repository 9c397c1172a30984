package io.tidewater.cli.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.operators.kafka.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;

/** Debezium's embedded engine in a process of its own, which sends every table to Kafka. */
final class PostgresConnector implements AutoCloseable {

  private final Postgres postgres;
  private final TestBroker broker;
  private final RelayProcess relay;
  private final String prefix;

  /** Takes the {@code target} folder of {@code testing/debezium} as {@code build}. */
  PostgresConnector(Postgres postgres, TestBroker broker, Path build, Path directory)
      throws IOException, SQLException {
    this.postgres = postgres;
    this.broker = broker;
    relay = new RelayProcess(broker, build, directory);
    prefix = broker.newName();
    createTopic(prefix + ".message", 1);
    postgres.execute("CREATE PUBLICATION everything FOR ALL TABLES");
    // With lsn.flush.mode, the database keeps its whole log, so that the connector can go back.
    Files.writeString(
        relay.settings,
        """
        name=postgres
        connector.class=io.debezium.connector.postgresql.PostgresConnector
        plugin.name=pgoutput
        publication.name=everything
        database.hostname=%s
        database.port=%d
        database.dbname=%s
        database.user=%s
        database.password=%s
        topic.prefix=%s
        offset.storage.file.filename=%s
        offset.flush.interval.ms=0
        lsn.flush.mode=manual
        poll.interval.ms=50
        slot.retry.delay.ms=1000
        openlineage.integration.enabled=false
        """
            .formatted(
                Postgres.HOST,
                postgres.port(),
                Postgres.DATABASE,
                Postgres.USER,
                postgres.password(),
                prefix,
                relay.offsets));
  }

  /** Creates the topic that a table's changes go to, and returns its name. */
  String newTopic(String table, int partitions) {
    return createTopic(prefix + ".public." + table, partitions);
  }

  /** What the names of its topics begin with. */
  String prefix() {
    return prefix;
  }

  void start() throws IOException {
    relay.start();
  }

  /** Waits for a condition, and fails at once if the connector has ended. */
  void awaitThat(String what, Callable<Boolean> condition) {
    relay.awaitThat(what, condition);
  }

  /** Waits until Kafka has everything that the database has committed. */
  void catchUp() throws SQLException {
    // The first message may overtake records of its own batch. The second is in a later batch.
    for (int i = 0; i < 2; i++) {
      String mark = UUID.randomUUID().toString();
      postgres.execute("SELECT pg_logical_emit_message(true, '%s', '')".formatted(mark));
      awaitThat(
          "the connector caught up",
          () ->
              broker.read(prefix + ".message").stream()
                  .anyMatch(message -> new String(message.value(), UTF_8).contains(mark)));
    }
  }

  /** The connector's stored place in the log, once it has one that is after the snapshot. */
  byte[] place() {
    return relay.placeWith("lsn_commit");
  }

  /** Kills the connector, and starts it at an earlier place, so that it sends changes again. */
  void restartFrom(byte[] place) throws IOException {
    relay.killAndRewind(place);
    start();
  }

  @Override
  public void close() throws IOException {
    relay.close();
  }

  private String createTopic(String name, int partitions) {
    try (var topics = new Topics(broker.kafka())) {
      topics.create(name, Optional.of(partitions), Map.of());
    }
    return name;
  }
}
