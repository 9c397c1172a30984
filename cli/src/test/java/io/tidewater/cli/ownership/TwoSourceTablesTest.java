package io.tidewater.cli.ownership;

import static io.tidewater.cli.ownership.Samples.change;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** One keyed pipeline reads the change logs of two tables. */
@Tag("slow")
class TwoSourceTablesTest {
  private static final String REFUSAL = "Two source tables have the same key";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private final String otherTopic = BROKER.newTopic(1, Map.of());

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  @BeforeEach
  void createPipeline() {
    pipeline = new TestPipeline(BROKER, directory, 1);
    pipeline
        .withSource("topics", "[%s, %s]".formatted(pipeline.name(), otherTopic))
        .withSource("format", "debezium-json")
        .with("columns", "{id: int, city: string}")
        .without("event-time")
        .with("upsert", "{key: id}");
  }

  @Test
  void noCustomerIsTouchedByAProduct() {
    pipeline.without("columns").send(0, Samples.lines("two-source-tables/customers.jsonl"));
    pipeline.catchUp();
    sendToTheOther(Samples.lines("two-source-tables/products.jsonl"));

    assertThat(pipeline.tryToCatchUp().exits(1).err())
        .contains(REFUSAL, "shop.public.customers", "shop.public.products");
    assertThat(pipeline.cells("id email"))
        .containsExactly("1 c1@example.com", "2 c2@example.com", "3 c3@example.com");
    pipeline.command("audit").exits(0);
  }

  @Test
  void shardsShareATableAndARenamedTableIsDeclared() {
    pipeline.send(
        0, change("east", "c", 1, 1), change("east", "c", 2, 3), change("east", "d", 3, 3));
    sendToTheOther(change("west", "c", 4, 2));
    pipeline.catchUp();
    sendToTheOther(change("west", "c", 5, 3));
    pipeline.catchUp();
    assertThat(pipeline.cells("id city")).containsExactly("1 east", "2 west", "3 west");

    pipeline.send(0, change("orient", "u", 6, 1));
    String names = "\"shop.public.east,shop.public.orient\"";
    assertThat(pipeline.tryToCatchUp().exits(1).err()).contains(REFUSAL, names);
    pipeline.withTable("properties: {same-source-table: %s}".formatted(names)).catchUp();
    assertThat(pipeline.cells("id city")).containsExactly("1 orient", "2 west", "3 west");
    pipeline.command("audit").exits(0);

    pipeline.table().updateProperties().remove("same-source-table").commit();
    assertThat(pipeline.withTable("").command("audit").exits(1).out()).contains(REFUSAL);
  }

  @Test
  void aHistoryIsGuardedToo() {
    pipeline.without("upsert").with("job", "history").with("history", "{key: id}");
    pipeline.send(0, change("east", "c", 1, 1), change("east", "u", 2, 1));
    sendToTheOther(change("west", "c", 3, 2));
    pipeline.catchUp();
    List<String> before = pipeline.cells("id city");
    assertThat(before).contains("1 east", "2 west");
    sendToTheOther(change("west", "c", 4, 1));

    assertThat(pipeline.tryToCatchUp().exits(1).err()).contains(REFUSAL);
    assertThat(pipeline.cells("id city")).isEqualTo(before);
  }

  private void sendToTheOther(String... values) {
    pipeline.send(
        Stream.of(values)
            .map(value -> new ProducerRecord<byte[], byte[]>(otherTopic, value.getBytes(UTF_8)))
            .toList());
  }
}
