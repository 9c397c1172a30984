package io.tidewater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.home.Home;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.Pipelines;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.sinks.catalog.Catalogs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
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

  private Outcome connect() throws IOException {
    return new Cli(directory, Map.of("BROKERS", BROKER.address()))
        .run("check", Pipelines.ingest(directory, name, "${BROKERS}"), "--connect");
  }
}
