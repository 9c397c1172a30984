package io.tidewater.testing.deployment.runbooks;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Broker;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Orders;
import io.tidewater.testing.deployment.rig.Site;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** The oracle: orders as a plain consumer reads them, and what a table must make of them. */
record Sent(List<JsonNode> records) {
  /** All that the topic has now. */
  static Sent in(Broker broker, String topic) {
    List<TopicPartition> partitions =
        IntStream.range(0, Site.PARTITIONS).mapToObj(n -> new TopicPartition(topic, n)).toList();
    List<JsonNode> records = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(
            Map.<String, Object>of("bootstrap.servers", broker.address()),
            new StringDeserializer(),
            new StringDeserializer())) {
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      while (ends.entrySet().stream().anyMatch(e -> consumer.position(e.getKey()) < e.getValue())) {
        consumer.poll(Duration.ofMillis(100)).forEach(each -> records.add(Json.read(each.value())));
      }
    }
    return new Sent(records);
  }

  Sent and(Sent more) {
    List<JsonNode> all = new ArrayList<>(records);
    all.addAll(more.records);
    return new Sent(all);
  }

  /** The rows of an append table. */
  List<String> each() {
    return good().stream().map(Sent::text).toList();
  }

  /** The rows of a keyed table. */
  List<String> newest() {
    return good().stream()
        .collect(
            toMap(
                order -> order.get("order_id").asText(),
                order -> order,
                BinaryOperator.maxBy(
                    Comparator.comparingLong((JsonNode order) -> order.get("revision").asLong()))))
        .values()
        .stream()
        .filter(order -> !isDelete(order))
        .map(Sent::text)
        .toList();
  }

  long deletes() {
    return good().stream().filter(Sent::isDelete).count();
  }

  /** A record, or a row as {@code scan} prints it. */
  static String text(JsonNode order) {
    return String.join(
        " ",
        order.get("order_id").asText(),
        order.get("revision").asText(),
        order.get("status").asText(),
        order.get("amount").asText(),
        Instant.parse(order.get("updated_at").asText()).toString());
  }

  private List<JsonNode> good() {
    return records.stream().filter(order -> order.get("amount").isNumber()).toList();
  }

  private static boolean isDelete(JsonNode order) {
    return order.get("status").asText().equals(Orders.DELETED);
  }
}
