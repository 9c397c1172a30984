package io.tidewater.operators.source;

import io.tidewater.watermarks.PartitionWatermark;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** One of the source's parallel readers. */
final class PartitionReader
    extends SingleThreadMultiplexSourceReaderBase<Chunk, Reading, PartitionSplit, PartitionState> {
  private final SourceSettings settings;
  private final ChunkEmitter emitter;
  private final AtomicReference<Map<TopicPartition, OffsetAndMetadata>> toCommit;
  private final List<PartitionState> partitions = new CopyOnWriteArrayList<>();
  private final NavigableMap<Long, List<PartitionSplit>> checkpointed = new TreeMap<>();

  /** From Flink's state. They are not read, only kept, until the enumerator has dealt anew. */
  private final List<PartitionSplit> restored = new ArrayList<>();

  private final List<String> outputsToRelease = new ArrayList<>();
  private final List<PartitionState> unannounced = new ArrayList<>();
  private long outputWatermark = PartitionWatermark.NONE;
  private boolean started;
  private boolean justAssigned;
  private volatile int assignedCount = -1;

  private PartitionReader(
      SourceSettings settings,
      SourceReaderContext context,
      ChunkEmitter emitter,
      AtomicReference<Map<TopicPartition, OffsetAndMetadata>> toCommit) {
    super(() -> new PartitionFetcher(settings, toCommit), emitter, new Configuration(), context);
    this.settings = settings;
    this.emitter = emitter;
    this.toCommit = toCommit;
  }

  static PartitionReader create(SourceSettings settings, SourceReaderContext context) {
    var metrics = context.metricGroup();
    ChunkEmitter emitter =
        new ChunkEmitter(settings.format(), metrics.getIOMetricGroup().getNumRecordsInCounter());
    PartitionReader reader =
        new PartitionReader(settings, context, emitter, new AtomicReference<>(Map.of()));
    metrics.gauge(TopicSource.READ_METRIC, emitter::recordsRead);
    metrics.gauge(TopicSource.BEHIND_METRIC, reader::partitionsBehind);
    metrics.setPendingRecordsGauge(
        () -> reader.partitions.stream().mapToLong(PartitionState::lag).sum());
    return reader;
  }

  @Override
  public void start() {
    started = true;
    context.sendSourceEventToCoordinator(new Messages.Restored(List.copyOf(restored)));
  }

  @Override
  public void addSplits(List<PartitionSplit> splits) {
    if (started) {
      super.addSplits(splits);
    } else {
      restored.addAll(splits);
    }
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    Messages.Assigned assigned = (Messages.Assigned) event;
    emitter.reportNext(assigned.starts());
    outputWatermark = assigned.watermark();
    restored.stream()
        .map(PartitionSplit::splitId)
        .filter(id -> !assigned.splitIds().contains(id))
        .distinct()
        .forEach(outputsToRelease::add);
    restored.clear();
    assignedCount = Math.max(0, assignedCount) + assigned.splitIds().size();
    justAssigned = true;
    splitFetcherManager.getQueue().notifyAvailable();
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Reading> output) throws Exception {
    if (justAssigned) {
      justAssigned = false;
      // Flink made a watermark for each restored split, which would hold time back for ever.
      outputsToRelease.forEach(output::releaseOutputForSplit);
      outputsToRelease.clear();
      if (assignedCount == 0) {
        output.markIdle();
      }
    }
    if (!unannounced.isEmpty()) {
      announceWatermarks(output);
    }
    return super.pollNext(output);
  }

  @Override
  public List<PartitionSplit> snapshotState(long checkpoint) {
    List<PartitionSplit> splits = new ArrayList<>(super.snapshotState(checkpoint));
    if (settings.group() != null) {
      checkpointed.put(checkpoint, List.copyOf(splits));
    }
    splits.addAll(restored);
    return splits;
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    List<PartitionSplit> splits = checkpointed.get(checkpoint);
    checkpointed.headMap(checkpoint, true).clear();
    if (splits != null) {
      Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
      splits.forEach(
          split -> offsets.put(split.topicPartition(), new OffsetAndMetadata(split.offset())));
      toCommit.set(offsets);
    }
  }

  @Override
  protected PartitionState initializedState(PartitionSplit split) {
    PartitionState state = new PartitionState(split, settings);
    partitions.add(state);
    unannounced.add(state);
    return state;
  }

  @Override
  protected PartitionSplit toSplitType(String splitId, PartitionState state) {
    return state.toSplit();
  }

  @Override
  protected void onSplitFinished(Map<String, PartitionState> finished) {
    throw new IllegalStateException(
        "A partition has no end, but these finished: " + finished.keySet());
  }

  /** Flink forgets its watermark in a restart, and would take the first records to be on time. */
  private void announceWatermarks(ReaderOutput<Reading> output) {
    for (PartitionState partition : unannounced) {
      long reached = Math.max(outputWatermark, partition.start.watermark());
      if (reached != PartitionWatermark.NONE) {
        output
            .createOutputForSplit(partition.start.splitId())
            .emitWatermark(new Watermark(reached - 1));
      }
    }
    unannounced.clear();
  }

  private long partitionsBehind() {
    int assigned = assignedCount;
    return assigned < 0
        ? -1
        : assigned - partitions.stream().filter(partition -> !partition.isBehindLimit()).count();
  }
}
