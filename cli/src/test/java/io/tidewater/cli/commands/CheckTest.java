package io.tidewater.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.Pipelines;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.sinks.catalog.Catalogs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class CheckTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  private static final TableIdentifier TABLE = TableIdentifier.of("shop", "orders");

  @TempDir Path directory;
  private final String name = BROKER.newTopic(3, Map.of());

  @Test
  void showsWhatWouldChangeAndChangesNothing() throws IOException {
    assertThat(connect().exits(0).out())
        .contains(
            name + " has 3 partitions",
            name + "-other does not exist",
            "would create the dead-letter topic",
            "create table shop.orders");

    try (var topics = new Topics(BROKER.kafka());
        var open = Catalogs.open(Home.open(directory).catalog())) {
      assertThat(topics.partitions(name + "-other")).isZero();
      assertThat(topics.partitions(name + ".dead")).isZero();
      assertThat(open.catalog().tableExists(TABLE)).isFalse();
    }
  }

  @Test
  void listsWarningsAndFailsOnDifferences() throws IOException {
    try (var topics = new Topics(BROKER.kafka());
        var open = Catalogs.open(Home.open(directory).catalog())) {
      topics.create(name + ".dead", Optional.empty(), Map.of("retention.ms", "1000"));
      open.catalog()
          .createTable(
              TABLE, new Schema(Types.NestedField.optional(1, "id", Types.BooleanType.get())));
    }

    assertThat(connect().exits(1).out()).contains("retention.ms=1000", "does not fit", "boolean");
  }

  @Test
  void triesTheRegistryAndAwaitsTheColumns() throws IOException {
    var status = new AtomicInteger(404);
    var registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    registry.createContext(
        "/",
        exchange -> {
          byte[] body = "{\"error_code\": 40403}".getBytes(UTF_8);
          exchange.sendResponseHeaders(status.get(), body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    Path pipeline =
        Files.writeString(
            directory.resolve("avro.yaml"),
            """
            name: %1$s
            job: ingest
            source:
              topics: [%1$s]
              brokers: "%2$s"
              format: avro
              schema-registry: {url: "http://127.0.0.1:%3$s"}
            event-time: {column: _kafka_timestamp}
            table: {name: shop.orders}
            """
                .formatted(name, BROKER.address(), registry.getAddress().getPort()));
    registry.start();
    try {
      assertThat(new Cli(directory).run("check", pipeline, "--connect").exits(0).out())
          .contains("answers", "once a record gives its columns");
      status.set(401);
      assertThat(new Cli(directory).run("check", pipeline, "--connect").exits(1).err())
          .contains("schema registry", "401");
    } finally {
      registry.stop(0);
    }
  }

  private Outcome connect() throws IOException {
    return new Cli(directory, Map.of("BROKERS", BROKER.address()))
        .run("check", Pipelines.ingest(directory, name, "${BROKERS}"), "--connect");
  }
}
