package io.tidewater.sinks.internal.write;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.iceberg.PartitionKey;

/** Groups rows by partition, so that each partition's file is opened once for all of them. */
final class ByPartition<T> {
  private final Map<PartitionKey, List<T>> groups = new LinkedHashMap<>();

  void add(PartitionKey reusedKey, T row) {
    List<T> group = groups.get(reusedKey);
    if (group == null) {
      group = new ArrayList<>();
      groups.put(reusedKey.copy(), group);
    }
    group.add(row);
  }

  void drain(BiConsumer<PartitionKey, T> consumer) {
    groups.forEach((partition, rows) -> rows.forEach(row -> consumer.accept(partition, row)));
    groups.clear();
  }
}
