package io.tidewater.cli.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** What the connector sent for one table, which shows whether a run met the hard cases. */
record PostgresTopic(int records, List<Change> changes) {
  record Change(String op, int key, long lsn, boolean lacksBody) {}

  static PostgresTopic read(TestBroker broker, String topic) throws IOException {
    List<ConsumerRecord<byte[], byte[]>> records = broker.read(topic);
    return new PostgresTopic(
        records.size(),
        records.stream().filter(each -> each.value() != null).map(PostgresTopic::change).toList());
  }

  long count(String op) {
    return changes.stream().filter(change -> change.op().equals(op)).count();
  }

  /** Updates with the marker in place of the large text. */
  long unavailableValues() {
    return changes.stream().filter(Change::lacksBody).count();
  }

  /** A key change is a delete and a create at one place in the log. */
  long keyChanges() {
    return changes.stream()
        .collect(groupingBy(Change::lsn, mapping(Change::op, toSet())))
        .values()
        .stream()
        .filter(ops -> ops.containsAll(Set.of("d", "c")))
        .count();
  }

  long repeats() {
    return changes.size() - changes.stream().distinct().count();
  }

  /** The log positions of a key's changes, in the order in which they were sent. */
  Stream<Long> positionsOf(int key) {
    return changes.stream().filter(change -> change.key() == key).map(Change::lsn);
  }

  private static Change change(ConsumerRecord<byte[], byte[]> record) {
    JsonNode value = payload(record.value());
    return new Change(
        value.required("op").asText(),
        payload(record.key()).required("id").intValue(),
        value.requiredAt("/source/lsn").longValue(),
        value.at("/after/body").asText().equals("__debezium_unavailable_value"));
  }

  private static JsonNode payload(byte[] bytes) {
    return Json.parse(new String(bytes, UTF_8)).required("payload");
  }
}
