package io.tidewater.sinks.internal.write;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionKey;

/**
 * Groups the numbers of rows by partition, so that each partition's file is opened once for all of
 * them.
 */
final class RowsByPartition {
  private final Map<PartitionKey, IntStream.Builder> groups = new LinkedHashMap<>();

  void add(PartitionKey reusedKey, int row) {
    IntStream.Builder group = groups.get(reusedKey);
    if (group == null) {
      group = IntStream.builder();
      groups.put(reusedKey.copy(), group);
    }
    group.add(row);
  }

  /** Passes on each partition with its rows, in the order in which they came. */
  void drain(BiConsumer<PartitionKey, int[]> consumer) {
    groups.forEach((partition, rows) -> consumer.accept(partition, rows.build().toArray()));
    groups.clear();
  }
}
