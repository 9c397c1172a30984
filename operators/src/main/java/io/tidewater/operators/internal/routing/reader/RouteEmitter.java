package io.tidewater.operators.internal.routing.reader;

import io.tidewater.operators.internal.routing.Route;
import io.tidewater.operators.internal.routing.RouteEvent;
import io.tidewater.operators.internal.routing.RoutingMessages;
import io.tidewater.operators.source.ChunkEmitter;
import io.tidewater.operators.source.DeadLetterTally;
import io.tidewater.operators.source.Reading;
import io.tidewater.operators.source.SourceEvents;
import io.tidewater.operators.source.internal.PartitionSplit;
import io.tidewater.operators.source.internal.PartitionState;
import io.tidewater.operators.source.internal.ReaderWatermark;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Emits one route's readings and watermarks in one reader, on the task's thread. */
final class RouteEmitter implements SourceOutput<Reading>, AutoCloseable {
  final RouteDecoding decoding;
  final List<PartitionState> partitions = new ArrayList<>();

  private final int id;
  private final SourceOutput<RouteEvent> output;
  private final ReaderWatermark time;
  private final ChunkEmitter chunks;
  private final Map<TopicPartition, PartitionState> states = new HashMap<>();
  private final Map<TopicPartition, RouteCursor> cursors = new HashMap<>();
  private List<DeadLetterTally> tallies = new ArrayList<>();
  private long readLimit = Long.MAX_VALUE;
  private boolean isFinal;

  /** Whether the enumerator has been told that the route rests at its last watermark. */
  private boolean hasFinished;

  RouteEmitter(int id, Route route, SourceOutput<RouteEvent> output) {
    this.id = id;
    this.output = output;
    this.decoding = new RouteDecoding(id, route);
    this.time = new ReaderWatermark(route.settings().watermarks(), partitions);
    this.chunks = new ChunkEmitter(route.settings(), time, new SimpleCounter());
    chunks.sendWatermarksTo(this);
  }

  /** Takes more partitions, and returns their cursors for the fetcher. */
  List<RouteCursor> assign(RoutingMessages.Assign assigned) {
    chunks.reportNext(assigned.starts());
    decoding.foremost = assigned.foremost();
    time.follow(assigned.watermark(), assigned.others());
    time.emit(this);
    List<RouteCursor> added = new ArrayList<>();
    for (PartitionSplit split : assigned.splits()) {
      var state =
          new PartitionState(split, decoding.route.settings().limit(split.topicPartition()));
      var cursor = new RouteCursor(decoding, split);
      partitions.add(state);
      states.put(split.topicPartition(), state);
      cursors.put(split.topicPartition(), cursor);
      added.add(cursor);
    }
    return added;
  }

  void emit(Delivery.Records records) {
    chunks.emitRecord(
        records.chunk(), this, Objects.requireNonNull(states.get(records.partition())));
    // Only the fetcher knows which records could be routed, so its tally is the one that counts.
    var unused = chunks.takeTally();
    if (records.tally() != null) {
      tallies.add(records.tally());
    }
  }

  /** Null if there is none, unless the enumerator must hear of the route until it has finished. */
  RoutingMessages.@Nullable News takeNews(boolean always) {
    Set<String> texts = decoding.scout == null ? Set.of() : decoding.scout.asked();
    if ((!always || hasFinished)
        && texts.isEmpty()
        && partitions.stream().noneMatch(partition -> partition.moved)) {
      return null;
    }
    boolean isAtRest = partitions.stream().noneMatch(PartitionState::isBehindLimit);
    hasFinished = isFinal && isAtRest;
    var news =
        new RoutingMessages.News(
            SourceEvents.WatermarkRequest.take(partitions, time, new DeadLetterTally(), isAtRest),
            tallies,
            texts);
    tallies = new ArrayList<>();
    return news;
  }

  void follow(SourceEvents.WatermarkReply reply) {
    time.follow(reply.watermark(), reply.others());
    time.emit(this);
    if (reply.summary() != null) {
      collect(new Reading.Time(reply.summary()));
    }
    decoding.foremost = reply.foremost();
    readLimit = reply.readLimit();
    isFinal = reply.isFinal();
    hasFinished = false;
  }

  /** Holds back the partitions that are far ahead in event time. False if it has no such limit. */
  boolean align() {
    if (decoding.route.settings().watermarks().maxDrift() == null) {
      return false;
    }
    cursors.forEach(
        (partition, cursor) ->
            cursor.isAhead = Objects.requireNonNull(states.get(partition)).highest > readLimit);
    return readLimit != Long.MAX_VALUE;
  }

  List<PartitionSplit> splits() {
    return partitions.stream().map(partition -> partition.toSplit(time.emitted())).toList();
  }

  @Override
  public void collect(Reading reading) {
    output.collect(new RouteEvent.Read(id, reading));
  }

  @Override
  public void collect(Reading reading, long timestamp) {
    collect(reading);
  }

  @Override
  public void emitWatermark(Watermark watermark) {
    output.collect(new RouteEvent.Watermarked(id, watermark.getTimestamp()));
  }

  @Override
  public void markIdle() {}

  @Override
  public void markActive() {}

  @Override
  public void close() {
    chunks.close();
  }
}
