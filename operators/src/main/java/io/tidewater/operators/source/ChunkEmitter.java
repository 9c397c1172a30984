package io.tidewater.operators.source;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.internal.deadletters.DeadLetterLog;
import io.tidewater.operators.internal.deadletters.ReasonSummary;
import io.tidewater.operators.source.internal.PartitionState;
import io.tidewater.operators.source.internal.ReaderWatermark;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;

/**
 * Emits a chunk's records, then the report of their offsets, then the watermark. It also counts and
 * logs the dead letters.
 */
@Internal
public final class ChunkEmitter
    implements RecordEmitter<Chunk, Reading, PartitionState>, AutoCloseable {
  private DeadLetterTally tally = new DeadLetterTally();
  private final boolean keepsTime;
  private final ReaderWatermark time;
  private final Counter recordsIn;
  private final AtomicLong read = new AtomicLong();
  private final AtomicLong dead = new AtomicLong();
  private final ReasonSummary reasons;
  private final DeadLetterLog log;
  private Map<String, TopicOffsets> unreportedStarts = Map.of();
  private @Nullable WatermarkOutput readerOutput;

  public ChunkEmitter(SourceSettings settings, ReaderWatermark time, Counter recordsIn) {

    this.keepsTime = settings.sideGate() == null;
    this.time = time;
    this.recordsIn = recordsIn;
    this.reasons = ReasonSummary.of(settings.format());
    this.log = new DeadLetterLog(reasons);
  }

  public void reportNext(Map<String, TopicOffsets> starts) {
    unreportedStarts = starts;
  }

  /** A split's own output would have Flink take the minimum over the splits once more. */
  public void sendWatermarksTo(WatermarkOutput output) {
    readerOutput = output;
  }

  /** The dead letters among the records that were emitted since the last call. */
  public DeadLetterTally takeTally() {
    DeadLetterTally taken = tally.closed(reasons);
    tally = new DeadLetterTally();
    return taken;
  }

  public long recordsRead() {
    return read.get();
  }

  public long deadLetters() {
    return dead.get();
  }

  @Override
  public void close() {
    log.close();
  }

  @Override
  public void emitRecord(Chunk chunk, SourceOutput<Reading> output, PartitionState partition) {
    WatermarkOutput watermarks = Objects.requireNonNull(readerOutput);
    // Even an idle partition sends a chunk every second.
    log.reportIfDue();
    if (!chunk.records().isEmpty()) {
      time.beginChunk(partition);
    }
    for (Reading reading : chunk.records()) {
      tally.add(reading);
      if (reading instanceof Reading.Dead letter) {
        dead.incrementAndGet();
        log.add(letter.record().source(), letter.record().reason());
      }
      long eventTime = keepsTime ? timeOf(reading) : Decoded.NO_EVENT_TIME;
      if (eventTime != Decoded.NO_EVENT_TIME) {
        time.observe(partition, eventTime, watermarks);
        output.collect(reading, eventTime);
      } else {
        output.collect(reading);
      }
    }
    long from = partition.offset;
    if (!partition.reported || chunk.next() > from) {
      output.collect(
          new Reading.Report(
              unreportedStarts,
              partition.start.topic(),
              partition.start.partition(),
              from,
              chunk.kind() == Chunk.Kind.AFTER_GAP ? chunk.next() : from,
              chunk.next(),
              chunk.memory(),
              chunk.leaderEpoch()));
      unreportedStarts = Map.of();
      partition.moved = true;
      partition.atGate = false;
    }
    time.emit(watermarks);
    partition.atGate |= chunk.kind() == Chunk.Kind.AT_GATE;
    partition.waiting = chunk.kind() == Chunk.Kind.WAITING;
    partition.end = Math.max(partition.end, chunk.end());
    partition.offset = chunk.next();
    partition.memory = chunk.memory();
    partition.leaderEpoch = chunk.leaderEpoch();
    partition.reported = true;
    read.addAndGet(chunk.records().size());
    // Flink has counted the chunk as one record.
    recordsIn.inc(chunk.records().size() - 1L);
  }

  private static long timeOf(Reading reading) {
    if (reading instanceof Reading.Row row) {
      return row.eventTime();
    }
    return reading instanceof Reading.Rows several ? several.latestTime() : Decoded.NO_EVENT_TIME;
  }
}
