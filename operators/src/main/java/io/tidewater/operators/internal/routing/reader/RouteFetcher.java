package io.tidewater.operators.internal.routing.reader;

import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.operators.internal.routing.RoutingSettings;
import io.tidewater.operators.source.Discontinuities;
import io.tidewater.operators.source.internal.GroupOffsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls and decodes for all of a reader's routes. All its methods are for the fetcher's thread. */
final class RouteFetcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RouteFetcher.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration SHORT_POLL = Duration.ofMillis(5);
  private static final Duration ROUND = Duration.ofSeconds(1);

  private final GroupOffsets group;
  private final ScanPlacement scans;
  private final Map<Integer, RouteDecoding> routes = new HashMap<>();

  /** A scout comes before the routes that must not pass it. */
  private final Map<TopicPartition, List<RouteCursor>> cursors = new HashMap<>();

  private final Map<RecordField, RecordField.Reader> fieldReaders = new HashMap<>();
  private List<Delivery> deliveries = new ArrayList<>();
  private long nextRound = System.nanoTime();

  RouteFetcher(RoutingSettings settings, GroupOffsets group) {
    this.group = group;
    this.scans = new ScanPlacement(settings);
  }

  void add(RouteDecoding decoding, List<RouteCursor> added) {
    routes.put(decoding.id, decoding);
    for (RouteCursor cursor : added) {
      List<RouteCursor> all =
          cursors.computeIfAbsent(cursor.partition, unused -> new ArrayList<>());
      all.add(decoding.scout == null ? all.size() : 0, cursor);
      linkToScouts(all);
      deliveries.add(cursor.report());
    }
  }

  void remove(int id) {
    RouteDecoding removed = routes.remove(id);
    if (removed == null) {
      return;
    }
    for (TopicPartition partition : List.copyOf(cursors.keySet())) {
      List<RouteCursor> left = new ArrayList<>(cursorsOf(partition));
      if (left.removeIf(cursor -> cursor.decoding == removed)) {
        linkToScouts(left);
        cursors.put(partition, left);
      }
      if (left.isEmpty()) {
        cursors.remove(partition);
        scans.forget(partition);
      }
    }
    removed.close();
  }

  /** Has the records that wait tried again at once. */
  void retrySoon() {
    nextRound = System.nanoTime();
  }

  /** Whether a {@link #fetch} would wait for records, and not return at once. */
  boolean isActive() {
    return scans.scans().stream().anyMatch(PartitionScan::isActive);
  }

  /**
   * What the routes have read since the last call. It must be emitted with no barrier in between.
   */
  List<Delivery> fetch() {
    Map<TopicPartition, OffsetAndMetadata> offsets = group.takeDue();
    if (!offsets.isEmpty()) {
      scans.first().commitLater(offsets);
    }
    if (System.nanoTime() - nextRound >= 0) {
      nextRound = System.nanoTime() + ROUND.toNanos();
      cursors.values().stream()
          .flatMap(List::stream)
          .toList()
          .forEach(cursor -> advance(cursor, RouteCursor::retry));
    }
    cursors.forEach(scans::place);
    List<PartitionScan> active = scans.scans().stream().filter(PartitionScan::isActive).toList();
    boolean canWait =
        active.size() == 1
            && cursors.values().stream().flatMap(List::stream).noneMatch(cursor -> cursor.isAhead);
    for (PartitionScan scan : active) {
      // A route that has just stopped may have taken this one's last partition with it.
      if (scan.isActive()) {
        poll(scan, !deliveries.isEmpty() ? Duration.ZERO : canWait ? POLL : SHORT_POLL);
      }
    }
    List<Delivery> fetched = deliveries;
    deliveries = new ArrayList<>();
    return fetched;
  }

  @Override
  public void close() throws Exception {
    try (scans) {
      Map<TopicPartition, OffsetAndMetadata> offsets = group.takeDue();
      if (!offsets.isEmpty()) {
        scans.first().commitNow(offsets);
      }
      IOUtils.closeAll(routes.values());
    }
  }

  private void poll(PartitionScan scan, Duration timeout) {
    try {
      scan.poll(timeout, field -> fieldReaders.computeIfAbsent(field, RecordField::newReader))
          .forEach(this::feed);
    } catch (LogTruncationException e) {
      e.offsetOutOfRangePartitions()
          .forEach(
              (partition, offset) -> {
                String found =
                    Discontinuities.truncated(
                        partition,
                        offset,
                        Optional.ofNullable(e.divergentOffsets().get(partition)));
                cursorsAt(scan, partition)
                    .forEach(cursor -> stop(cursor, Discontinuities.stop(List.of(found))));
                scan.forget(partition);
              });
    } catch (OffsetOutOfRangeException e) {
      scan.earliest(e.partitions())
          .forEach(
              (partition, earliest) -> {
                cursorsAt(scan, partition).forEach(cursor -> passGap(cursor, earliest));
                scan.forget(partition);
              });
    } catch (TopicAuthorizationException e) {
      cursors.values().stream()
          .flatMap(List::stream)
          .filter(cursor -> e.unauthorizedTopics().contains(cursor.partition.topic()))
          .toList()
          .forEach(cursor -> stop(cursor, e));
    }
  }

  private void feed(TopicPartition partition, PolledRecords polled) {
    for (RouteCursor cursor : cursorsOf(partition)) {
      if (cursor.wantsRecords() && cursor.offset >= polled.from && cursor.offset < polled.next) {
        advance(cursor, wanting -> wanting.read(polled));
      }
    }
  }

  private void advance(RouteCursor cursor, Function<RouteCursor, Delivery> step) {
    if (routes.containsKey(cursor.decoding.id)) {
      try {
        deliveries.add(step.apply(cursor));
      } catch (InterruptException e) {
        throw e;
      } catch (RuntimeException e) {
        stop(cursor, e);
      }
    }
  }

  private void passGap(RouteCursor cursor, long earliest) {
    String topic = cursor.partition.topic();
    int partition = cursor.partition.partition();
    if (cursor.offset >= earliest) {
      stop(
          cursor,
          Discontinuities.stop(
              List.of(Discontinuities.beyondEnd(topic, partition, cursor.offset))));
      return;
    }
    String expired = Discontinuities.expired(topic, partition, cursor.offset, earliest);
    if (cursor.decoding.route.settings().continuity().skipsMissing()) {
      LOG.warn("{} They are skipped for {}.", expired, cursor.decoding.route.name());
      deliveries.add(cursor.skipTo(earliest));
    } else {
      stop(cursor, Discontinuities.stop(List.of(expired)));
    }
  }

  private void stop(RouteCursor cursor, RuntimeException cause) {
    LOG.warn("Could not read on for {}", cursor.decoding.route.name(), cause);
    deliveries.add(new Delivery.Failure(cursor.decoding.id, RouteStop.of(cause)));
    remove(cursor.decoding.id);
  }

  private List<RouteCursor> cursorsAt(PartitionScan scan, TopicPartition partition) {
    return cursorsOf(partition).stream()
        .filter(cursor -> scan.isAt(partition, cursor.offset))
        .toList();
  }

  private List<RouteCursor> cursorsOf(TopicPartition partition) {
    return cursors.getOrDefault(partition, List.of());
  }

  private static void linkToScouts(List<RouteCursor> ofPartition) {
    Map<@Nullable String, RouteCursor> scouts = new HashMap<>();
    for (RouteCursor cursor : ofPartition) {
      if (cursor.decoding.scout != null) {
        scouts.put(cursor.decoding.route.name(), cursor);
      }
      cursor.scout = scouts.get(cursor.decoding.route.scout());
    }
  }
}
