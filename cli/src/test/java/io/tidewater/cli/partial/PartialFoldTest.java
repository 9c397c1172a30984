package io.tidewater.cli.partial;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Random partial updates from three topics, through every job, against a plain fold. */
@Tag("slow")
class PartialFoldTest {
  private static final long SEED = Long.getLong("seed", 17);
  private static final int KEYS = 40;
  private static final String COLUMNS =
      "{id: int, revision: long, at: timestamptz, amount: long, twice: {type: long, expr: amount * 2}, status: string, tags: list<string>%s}";

  /** The fields of each topic. No column takes the last one. */
  private static final List<List<String>> FIELDS =
      List.of(
          List.of("amount", "status", "shop"), List.of("status", "bank"), List.of("tags", "van"));

  private record Event(
      int id, int revision, int topic, boolean isLate, Map<String, @Nullable Object> fields) {}

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  private final Random random = new Random(SEED);
  private final List<String> topics = new ArrayList<>();
  private final List<Event> sent = new ArrayList<>();

  @Test
  void theTableEqualsAFoldInVersionOrder() throws IOException {
    System.out.println("seed " + SEED);
    pipeline = new TestPipeline(BROKER, directory, 2);
    topics.addAll(
        List.of(pipeline.name(), BROKER.newTopic(2, Map.of()), BROKER.newTopic(1, Map.of())));
    pipeline
        .withSource("topics", topics.toString())
        .with("columns", COLUMNS.formatted(""))
        .with("where", "id <> 7")
        .with("late", "{policy: hold}")
        .with(
            "upsert",
            "{key: id, order-by: revision, partial: true, delete-when: {field: op, equals: delete}}")
        .withTable("partition-by: [status]");
    List<Event> events = events();
    List<Event> onTime = events.stream().filter(event -> !event.isLate).toList();

    send(onTime.subList(0, onTime.size() / 2));
    pipeline.catchUp("--parallelism", 2);
    assertThat(rows()).isEqualTo(fold(sent));
    long first = pipeline.table().currentSnapshot().snapshotId();
    Map<Integer, JsonNode> followed = byId(pipeline.rows());
    pipeline.command("maintain", "--once").exits(0);

    // Some are sent again.
    send(onTime.subList(onTime.size() / 3, onTime.size()));
    List<Event> applied = List.copyOf(sent);
    send(events.stream().filter(Event::isLate).toList());
    pipeline.catchUp();
    assertThat(rows()).isEqualTo(fold(applied));
    pipeline.command("audit").exits(0);

    pipeline.command("repair", "--until-caught-up", "--parallelism", 2).exits(0);
    pipeline.command("maintain", "--once").exits(0);
    assertThat(rows()).isEqualTo(fold(sent));
    pipeline.command("audit").exits(0);

    // This column comes after _versions in the table, and older rows have its field in _extra.
    pipeline.with("columns", COLUMNS.formatted(", payer: {type: string, from: bank}"));
    assertThat(pipeline.command("check").exits(0).toString()).doesNotContain("_versions");
    send(
        IntStream.range(0, KEYS)
            .mapToObj(
                id ->
                    new Event(id, 99, id % 2, false, Map.of(id % 2 == 0 ? "shop" : "bank", "last")))
            .toList());
    pipeline.catchUp();
    assertThat(pipeline.cells("id payer")).contains("0 null", "1 last");
    assertThat(pipeline.command("audit").exits(0).out()).doesNotContain("_versions");

    followed.values().forEach(row -> ((ObjectNode) row).putNull("payer"));
    for (String line : pipeline.command("changes", "--from-snapshot", first).exits(0).lines()) {
      JsonNode change = Json.parse(line);
      int id = change.requiredAt("/key/id").asInt();
      assertThat(change.get("before")).isEqualTo(followed.getOrDefault(id, NullNode.instance));
      followed.put(id, change.get("after"));
    }
    assertThat(followed).isEqualTo(byId(pipeline.rows()));
  }

  private List<Event> events() {
    List<Event> events = new ArrayList<>();
    for (int i = 0; i < KEYS * 8; i++) {
      int topic = random.nextInt(FIELDS.size());
      Map<String, @Nullable Object> fields = new HashMap<>();
      for (String name : FIELDS.get(topic)) {
        int luck = random.nextInt(6);
        if (luck > 0) {
          fields.put(
              name,
              luck == 1
                  ? null
                  : switch (name) {
                    case "amount" -> i;
                    case "tags" -> List.of("t" + i);
                    case "status" -> "s" + random.nextInt(3);
                    default -> name + i;
                  });
        }
      }
      events.add(
          new Event(
              i % KEYS,
              i / KEYS,
              topic,
              random.nextInt(4) == 0,
              random.nextInt(8) == 0 ? Map.of("op", "delete") : fields));
    }
    Collections.shuffle(events, random);
    return events;
  }

  private void send(List<Event> events) {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (Event event : events) {
      Map<String, @Nullable Object> value = new HashMap<>(event.fields);
      value.putAll(
          Map.of(
              "id",
              event.id,
              "revision",
              event.revision,
              "at",
              event.isLate ? "2024-03-02T09:00:00Z" : "2024-03-02T12:00:00Z"));
      int partition = event.topic == 2 ? 0 : random.nextInt(2);
      records.add(
          new ProducerRecord<>(
              topics.get(event.topic), partition, null, Json.text(value).getBytes(UTF_8)));
    }
    pipeline.send(records);
    sent.addAll(events);
  }

  private static Map<Integer, JsonNode> fold(List<Event> events) {
    Map<Integer, Map<String, @Nullable Object>> rows = new HashMap<>();
    for (Event event : events.stream().sorted(Comparator.comparing(Event::revision)).toList()) {
      if (event.fields.containsKey("op") || event.id == 7) {
        rows.remove(event.id);
      } else {
        Map<String, @Nullable Object> row = rows.computeIfAbsent(event.id, id -> new HashMap<>());
        row.putAll(event.fields);
        row.putAll(Map.of("id", event.id, "revision", event.revision));
        row.put("twice", row.get("amount") instanceof Integer amount ? amount * 2 : null);
      }
    }
    return byId(
        rows.values().stream()
            .<JsonNode>map(row -> ((ObjectNode) Json.parse(Json.text(row))).removeNulls())
            .toList());
  }

  /** With the fields of {@code _extra} beside the columns, and without nulls. */
  private Map<Integer, JsonNode> rows() {
    List<JsonNode> rows = pipeline.rows();
    for (JsonNode each : rows) {
      ObjectNode row = (ObjectNode) each;
      row.setAll((ObjectNode) Json.parse(row.remove("_extra").asText("{}")));
      row.properties().removeIf(field -> field.getKey().matches("at|_kafka_.*"));
      row.removeNulls();
    }
    return byId(rows);
  }

  private static Map<Integer, JsonNode> byId(List<JsonNode> rows) {
    return new TreeMap<>(
        rows.stream().collect(Collectors.toMap(row -> row.get("id").asInt(), row -> row)));
  }
}
