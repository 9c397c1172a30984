package io.tidewater.operators.internal.routing.reader;

import io.tidewater.operators.internal.routing.RoutingSettings;
import io.tidewater.operators.side.internal.SideConsumer;
import io.tidewater.operators.source.internal.FetchProperties;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Decides where each consumer reads. Usually all routes of a partition are at one offset, and one
 * consumer serves them. If they are not, one stays with the leaders, one brings up those that are
 * next, and one the last. So a table that is filled from the start holds up no other.
 */
final class ScanPlacement implements AutoCloseable {
  private final RoutingSettings settings;
  private final List<PartitionScan> scans = new ArrayList<>();

  ScanPlacement(RoutingSettings settings) {
    this.settings = settings;
    addScan();
  }

  List<PartitionScan> scans() {
    return scans;
  }

  /** The one that has the consumer group. */
  PartitionScan first() {
    return scans.get(0);
  }

  void place(TopicPartition partition, List<RouteCursor> cursors) {
    List<RouteCursor> targets = targetsAmong(cursors);
    while (scans.size() < targets.size()) {
      addScan();
    }
    // A consumer that is in the right place keeps what it has fetched ahead.
    List<PartitionScan> free = new ArrayList<>(scans);
    List<RouteCursor> unserved = new ArrayList<>();
    for (RouteCursor target : targets) {
      free.stream()
          .filter(scan -> scan.isAt(partition, target.offset))
          .findFirst()
          .ifPresentOrElse(
              scan -> {
                scan.follow(target);
                free.remove(scan);
              },
              () -> unserved.add(target));
    }
    unserved.forEach(target -> free.remove(0).follow(target));
    free.forEach(scan -> scan.pause(partition));
  }

  void forget(TopicPartition partition) {
    scans.forEach(scan -> scan.forget(partition));
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(scans);
  }

  /** One cursor each at the highest offset, the second highest and the lowest. */
  static List<RouteCursor> targetsAmong(List<RouteCursor> cursors) {
    RouteCursor first = null;
    RouteCursor second = null;
    RouteCursor last = null;
    for (RouteCursor cursor : cursors) {
      if (!cursor.wantsRecords()) {
        continue;
      }
      if (first == null || cursor.offset > first.offset) {
        second = first;
        first = cursor;
      } else if (cursor.offset < first.offset
          && (second == null || cursor.offset > second.offset)) {
        second = cursor;
      }
      last = last == null || cursor.offset < last.offset ? cursor : last;
    }
    if (first == null || second == null || last == null) {
      return first == null ? List.of() : List.of(first);
    }
    return last.offset == second.offset ? List.of(first, second) : List.of(first, second, last);
  }

  private void addScan() {
    Properties properties =
        FetchProperties.of(settings.kafka(), scans.isEmpty() ? settings.group() : null);
    scans.add(
        new PartitionScan(
            settings.sideTopics().isEmpty()
                ? new KafkaConsumer<>(properties)
                : new SideConsumer(properties, settings.sideTopics())));
  }
}
