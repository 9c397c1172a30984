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

/** Debezium's embedded engine in a process of its own, which sends the database {@code shop}. */
final class MySqlConnector implements AutoCloseable {
  final RelayProcess relay;
  private final TestBroker broker;
  private final Path directory;

  private final String prefix;

  /** Takes the {@code target} folder of {@code testing/debezium} as {@code build}. */
  MySqlConnector(TestBroker broker, Path build, Path directory) {
    this.broker = broker;

    this.directory = directory;
    relay = new RelayProcess(broker, build, directory);
    prefix = broker.newName();
    newTopic("marks", 1);
  }

  /** Creates the topic that a table's changes go to, and returns its name. */
  String newTopic(String table, int partitions) {
    try (var topics = new Topics(broker.kafka())) {
      topics.create(topicOf(table), Optional.of(partitions), Map.of());
    }
    return topicOf(table);
  }

  void start(MySql server) throws IOException {

    Files.writeString(
        relay.settings,
        """
            name=mysql
            connector.class=io.debezium.connector.mysql.MySqlConnector
            database.hostname=%s
            database.port=%d
            database.user=%s
            database.password=%s
            database.server.id=99
            database.connectionTimeZone=UTC
            database.include.list=shop
            include.schema.changes=false
            topic.prefix=%s
            offset.storage.file.filename=%s
            offset.flush.interval.ms=0
            schema.history.internal=io.debezium.storage.file.history.FileSchemaHistory
            schema.history.internal.file.filename=%s
            poll.interval.ms=50
            openlineage.integration.enabled=false
            """
            .formatted(
                MySql.HOST,
                server.port(),
                MySql.USER,
                MySql.PASSWORD,
                prefix,
                relay.offsets,
                directory.resolve("connector.schemas")));
    relay.start();
  }

  /** Waits until Kafka has everything that the server has committed. */
  void catchUp(MySql server) throws SQLException {
    // The first mark may overtake records of its own batch. The second is in a later batch.
    for (int i = 0; i < 2; i++) {
      String mark = UUID.randomUUID().toString();
      server.execute("INSERT INTO shop.marks VALUES ('%s')".formatted(mark));
      relay.awaitThat(
          "the connector caught up",
          () ->
              broker.read(topicOf("marks")).stream()
                  .anyMatch(record -> new String(record.value(), UTF_8).contains(mark)));
    }
  }

  @Override
  public void close() throws IOException {
    relay.close();
  }

  private String topicOf(String table) {
    return prefix + ".shop." + table;
  }
}
