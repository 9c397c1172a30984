package io.tidewater.benchmarks.events;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;

/** A topic's events, each worked out from its number, so that none need be kept. */
public interface Events {
  int PARTITIONS = 4;

  /** The same for the same events. */
  String topic();

  /** All topics that the events go to. */
  default List<String> topics() {
    return List.of(topic());
  }

  default String topicOf(int event) {
    return topic();
  }

  /** Of each topic. */
  default int partitions() {
    return PARTITIONS;
  }

  int count();

  /** The first is the key. */
  Schema columns();

  /** Keys are numbered from 0 up to this. */
  int keys();

  int keyOf(int event);

  long versionOf(int event);

  default boolean isDelete(int event) {
    return false;
  }

  /** The event's values, as Iceberg's generic reader gives them. */
  List<Object> row(int event);

  default String json(int event, List<Object> row) {
    return Values.json(columns(), row);
  }

  /** The bytes of its Kafka value. */
  default byte[] value(int event, List<Object> row) {
    return json(event, row).getBytes(StandardCharsets.UTF_8);
  }

  /** What a pipeline file needs to read them, beside the topic. */
  default Map<String, String> variables() {
    return Map.of();
  }
}
