package io.tidewater.operators.internal.routing.reader;

import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.source.Reading;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.operators.source.internal.PartitionState;
import io.tidewater.operators.source.internal.PendingRecords;
import io.tidewater.operators.source.internal.WatermarkGauges;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.kafka.common.TopicPartition;

/** The gauges of a reader of many routes, under the names that a reader for one table uses. */
final class ReaderGauges implements AutoCloseable {
  private final List<PartitionState> partitions = new CopyOnWriteArrayList<>();
  private final PendingRecords pending;
  private final Counter recordsIn;
  private final AtomicLong read = new AtomicLong();
  private final AtomicLong dead = new AtomicLong();

  /** Each record counts once, for the first route that gets to it. */
  private final Map<TopicPartition, Long> countedUpTo = new HashMap<>();

  private volatile boolean hasRoutes;

  ReaderGauges(SourceReaderMetricGroup metrics, KafkaAccess kafka) {
    this.pending = new PendingRecords(kafka, partitions, System::nanoTime);
    this.recordsIn = metrics.getIOMetricGroup().getNumRecordsInCounter();
    MetricGroup own = metrics.addGroup(WatermarkGauges.GROUP);
    own.gauge(TopicSource.READ_METRIC, read::get);
    own.gauge(TopicSource.DEAD_METRIC, dead::get);
    own.gauge(
        TopicSource.WAITING_METRIC,
        () -> partitions.stream().filter(partition -> partition.waiting).count());
    metrics.gauge(TopicSource.LAG_METRIC, () -> pending.count(hasRoutes ? 0 : -1));
  }

  /** For the reader's thread. */
  void watch(RouteEmitter route) {
    route.partitions.stream()
        .filter(partition -> !partitions.contains(partition))
        .forEach(partitions::add);
    hasRoutes = true;
    pending.connect();
  }

  void forget(RouteEmitter route) {
    partitions.removeAll(route.partitions);
  }

  /** Asks for the partitions' ends. For any thread. */
  void refresh() {
    pending.refresh();
  }

  void count(Delivery.Records records) {
    long inChunk = 0;
    for (Reading reading : records.chunk().records()) {
      inChunk += reading instanceof Reading.Passed passed ? passed.count() : 1;
      if (reading instanceof Reading.Dead) {
        dead.incrementAndGet();
      }
    }
    long next = records.chunk().next();
    long fresh = Math.min(inChunk, next - countedUpTo.getOrDefault(records.partition(), 0L));
    if (fresh > 0) {
      countedUpTo.put(records.partition(), next);
      read.addAndGet(fresh);
      recordsIn.inc(fresh);
    }
  }

  @Override
  public void close() {
    pending.close();
  }
}
