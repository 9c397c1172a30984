package io.tidewater.operators.source;

import io.tidewater.operators.source.internal.GroupOffsets;
import io.tidewater.operators.source.internal.Heartbeat;
import io.tidewater.operators.source.internal.PartitionSplit;
import io.tidewater.operators.source.internal.PartitionState;
import io.tidewater.operators.source.internal.PendingRecords;
import io.tidewater.operators.source.internal.ReaderWatermark;
import io.tidewater.operators.source.internal.WatermarkGauges;
import io.tidewater.watermarks.WatermarkPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * One of the source's parallel readers. It emits what its {@link PartitionFetcher} has decoded, and
 * asks the enumerator for the shared watermark.
 */
final class TopicSourceReader
    extends SingleThreadMultiplexSourceReaderBase<Chunk, Reading, PartitionSplit, PartitionState> {
  // A request is an RPC of serialized objects, and costs as much as reading a hundred records.
  private static final Duration ASK_WHILE_ALIGNING = Duration.ofMillis(10);
  private static final Duration ASK_OTHERWISE = Duration.ofMillis(100);

  private record Components(
      List<PartitionState> partitions,
      ReaderWatermark time,
      ChunkEmitter emitter,
      GroupOffsets group,
      AtomicReference<String> foremost) {}

  private final SourceSettings settings;
  private final List<PartitionState> partitions;
  private final ReaderWatermark time;
  private final ChunkEmitter emitter;
  private final GroupOffsets group;
  private final AtomicReference<String> foremost;
  private final PendingRecords pending;

  /** From Flink's state. They are kept, but not read, until the enumerator has assigned splits. */
  private final List<PartitionSplit> restored = new ArrayList<>();

  /** The JDK's shared timer would hold on to the classes of the first job that used it. */
  private final ScheduledExecutorService alarm =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("source-alarm"));

  private boolean started;
  private boolean asking;
  private long askAgainAt;
  private SourceEvents.@Nullable WatermarkReply answer;
  private volatile boolean timeIsFinal;
  private volatile int assignedCount = -1;

  private TopicSourceReader(
      SourceSettings settings, SourceReaderContext context, Components components) {
    super(
        () -> new PartitionFetcher(settings, components.group, components.foremost::get),
        components.emitter,
        new Configuration(),
        context);
    this.settings = settings;
    this.partitions = components.partitions;
    this.time = components.time;
    this.emitter = components.emitter;
    this.group = components.group;
    this.foremost = components.foremost;
    this.pending = new PendingRecords(settings.kafka(), partitions, System::nanoTime);
    this.askAgainAt = System.nanoTime();
  }

  static TopicSourceReader create(SourceSettings settings, SourceReaderContext context) {
    var metrics = context.metricGroup();
    List<PartitionState> partitions = new CopyOnWriteArrayList<>();
    ReaderWatermark time = new ReaderWatermark(settings.watermarks(), partitions);
    ChunkEmitter emitter =
        new ChunkEmitter(settings, time, metrics.getIOMetricGroup().getNumRecordsInCounter());
    TopicSourceReader reader =
        new TopicSourceReader(
            settings,
            context,
            new Components(
                partitions, time, emitter, new GroupOffsets(), new AtomicReference<>("")));
    MetricGroup own = metrics.addGroup(WatermarkGauges.GROUP);
    own.gauge(TopicSource.READ_METRIC, emitter::recordsRead);
    own.gauge(TopicSource.DEAD_METRIC, emitter::deadLetters);
    own.gauge(TopicSource.BEHIND_METRIC, reader::partitionsBehind);
    own.gauge(
        TopicSource.WAITING_METRIC,
        () -> partitions.stream().filter(partition -> partition.waiting).count());
    // Flink's setter for this gauge takes only longs, which cannot say "unknown".
    metrics.gauge(TopicSource.LAG_METRIC, () -> reader.pending.count(reader.assignedCount));
    return reader;
  }

  @Override
  public void start() {
    started = true;
    long interval = PendingRecords.INTERVAL.toMillis();
    var unused =
        alarm.scheduleWithFixedDelay(pending::refresh, interval, interval, TimeUnit.MILLISECONDS);
    context.sendSourceEventToCoordinator(new SourceEvents.Restored(List.copyOf(restored)));
  }

  @Override
  public void close() throws Exception {
    alarm.shutdownNow();
    try (pending;
        emitter) {
      super.close();
    }
  }

  @Override
  public void addSplits(List<PartitionSplit> splits) {
    if (started) {
      super.addSplits(splits);
      pending.connect();
      pending.refresh();
    } else {
      restored.addAll(splits);
    }
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof SourceEvents.Assigned assigned) {
      emitter.reportNext(assigned.starts());
      foremost.set(assigned.foremost());
      restored.clear();
      assignedCount = Math.max(0, assignedCount) + assigned.splits();
      time.follow(assigned.watermark(), WatermarkPolicy.NONE);
    } else {
      answer = (SourceEvents.WatermarkReply) event;
    }
    wakeUp();
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Reading> output) throws Exception {
    emitter.sendWatermarksTo(output);
    SourceEvents.WatermarkReply answered = answer;
    if (answered != null) {
      answer = null;
      act(answered, output);
      // Only now is no answer under way, which would fail the job if it found the reader gone.
      if (settings.endsAtPause() && answered.isFinal() && partitionsBehind() == 0) {
        return InputStatus.END_OF_INPUT;
      }
    }
    time.emit(output);
    InputStatus status = super.pollNext(output);
    if (assignedCount >= 0 && !asking && System.nanoTime() - askAgainAt >= 0) {
      ask();
    }
    return status;
  }

  @Override
  public List<PartitionSplit> snapshotState(long checkpoint) {
    List<PartitionSplit> splits = new ArrayList<>(super.snapshotState(checkpoint));
    if (settings.group() != null) {
      group.checkpointed(checkpoint, splits);
    }
    splits.addAll(restored);
    return splits;
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    group.completed(checkpoint, new Heartbeat(Instant.now(), settings.pause() != null));
  }

  @Override
  protected PartitionState initializedState(PartitionSplit split) {
    PartitionState state = new PartitionState(split, settings.limit(split.topicPartition()));
    partitions.add(state);
    return state;
  }

  @Override
  protected PartitionSplit toSplitType(String splitId, PartitionState state) {
    return state.toSplit(time.emitted());
  }

  @Override
  protected void onSplitFinished(Map<String, PartitionState> finished) {
    throw new IllegalStateException(
        "A partition has no end, but these finished: " + finished.keySet());
  }

  private void ask() {
    asking = true;
    context.sendSourceEventToCoordinator(
        SourceEvents.WatermarkRequest.take(
            partitions, time, emitter.takeTally(), partitionsBehind() == 0));
  }

  private void act(SourceEvents.WatermarkReply answered, ReaderOutput<Reading> output) {
    time.follow(answered.watermark(), answered.others());
    time.emit(output);
    if (answered.summary() != null) {
      output.collect(new Reading.Time(answered.summary()));
    }
    foremost.set(answered.foremost());
    timeIsFinal = answered.isFinal();
    align(answered.readLimit());
    long delay =
        (answered.readLimit() != Long.MAX_VALUE ? ASK_WHILE_ALIGNING : ASK_OTHERWISE).toNanos();
    asking = false;
    askAgainAt = System.nanoTime() + delay;
    var unused = alarm.schedule(this::wakeUp, delay, TimeUnit.NANOSECONDS);
  }

  private void align(long readLimit) {
    List<String> toPause = new ArrayList<>();
    List<String> toResume = new ArrayList<>();
    for (PartitionState partition : partitions) {
      // Only a partition that has reported is sure to be known to the fetcher.
      boolean isAhead = partition.reported && partition.highest > readLimit;
      if (isAhead != partition.paused) {
        partition.paused = isAhead;
        (isAhead ? toPause : toResume).add(partition.start.splitId());
      }
    }
    if (!toPause.isEmpty() || !toResume.isEmpty()) {
      pauseOrResumeSplits(toPause, toResume);
    }
  }

  private void wakeUp() {
    splitFetcherManager.getQueue().notifyAvailable();
  }

  private long partitionsBehind() {
    int assigned = assignedCount;
    long behind =
        assigned - partitions.stream().filter(partition -> !partition.isBehindLimit()).count();
    boolean awaitsTime = behind == 0 && settings.sideGate() == null && !timeIsFinal;
    return assigned < 0 || awaitsTime ? -1 : behind;
  }
}
