package io.tidewater.jobs.testing;

import io.tidewater.operators.side.SideRecord;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A topic of one partition, which tasks in this JVM reach by its id. */
record MemoryLog(String name, String id) implements Serializable {
  private static final Map<String, List<SideRecord>> RECORDS = new ConcurrentHashMap<>();

  static MemoryLog named(String name) {
    return new MemoryLog(name, UUID.randomUUID().toString());
  }

  List<SideRecord> records() {
    return RECORDS.computeIfAbsent(id, absent -> new CopyOnWriteArrayList<>());
  }
}
