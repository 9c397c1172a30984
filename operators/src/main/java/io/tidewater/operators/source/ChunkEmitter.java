package io.tidewater.operators.source;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.watermarks.PartitionWatermark;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.metrics.Counter;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Decodes a chunk, and emits its rows and dead letters, then its report, then the watermark. */
final class ChunkEmitter implements RecordEmitter<Chunk, Reading, PartitionState> {
  private final RecordFormat.Decoder decoder;
  private final Counter recordsIn;
  private final AtomicLong read = new AtomicLong();
  private Map<String, TopicOffsets> unreportedStarts = Map.of();

  ChunkEmitter(RecordFormat format, Counter recordsIn) {
    this.decoder = format.newDecoder();
    this.recordsIn = recordsIn;
  }

  void reportNext(Map<String, TopicOffsets> starts) {
    unreportedStarts = starts;
  }

  long recordsRead() {
    return read.get();
  }

  @Override
  public void emitRecord(Chunk chunk, SourceOutput<Reading> output, PartitionState partition) {
    PartitionSplit split = partition.start;
    int rows = 0;
    int dead = 0;
    Map<String, Integer> ignored = new HashMap<>();
    for (ConsumerRecord<byte[], byte[]> fetched : chunk.records()) {
      KafkaRecord record =
          new KafkaRecord(
              split.topic(),
              split.partition(),
              fetched.offset(),
              split.epoch(),
              fetched.timestamp(),
              fetched.key(),
              fetched.value());
      Decoded decoded = decoder.decode(record);
      if (decoded instanceof Decoded.Row row) {
        emitRow(row, output, partition.watermark);
        rows++;
      } else if (decoded instanceof Decoded.Dead letter) {
        output.collect(new Reading.Dead(new SideRecord(record, letter.reason())));
        dead++;
      } else {
        ignored.merge(((Decoded.Ignored) decoded).reason(), 1, Integer::sum);
      }
    }
    long from = partition.offset;
    if (!partition.reported || chunk.next() > from) {
      output.collect(
          new Reading.Report(
              unreportedStarts,
              split.topic(),
              split.partition(),
              from,
              chunk.afterGap() ? chunk.next() : from,
              chunk.next(),
              rows,
              dead,
              ignored));
      unreportedStarts = Map.of();
    }
    publishWatermark(chunk, output, partition);
    partition.end = Math.max(partition.end, chunk.end());
    partition.offset = chunk.next();
    partition.reported = true;
    read.addAndGet(chunk.records().size());
    // Flink has counted the chunk as one record.
    recordsIn.inc(chunk.records().size() - 1L);
  }

  private static void emitRow(
      Decoded.Row row, SourceOutput<Reading> output, PartitionWatermark watermark) {
    if (row.eventTime() == Decoded.NO_EVENT_TIME) {
      output.collect(new Reading.Row(row.row()));
    } else {
      output.collect(new Reading.Row(row.row()), row.eventTime());
      watermark.observe(row.eventTime());
    }
  }

  private static void publishWatermark(
      Chunk chunk, SourceOutput<Reading> output, PartitionState partition) {
    // One that waits at its limit does not turn idle with time, so that the watermark at which a
    // job catches up does not depend on how long that took.
    boolean atEnd =
        partition.limit == Long.MAX_VALUE
            ? chunk.end() >= 0 && chunk.next() >= chunk.end()
            : chunk.next() >= partition.limit
                && (chunk.next() == 0
                    || partition.watermark.watermark() == PartitionWatermark.NONE);
    if (atEnd && chunk.next() == 0) {
      partition.watermark.publishEmpty(output);
    } else if (atEnd) {
      partition.watermark.publishAtEnd(output, System.nanoTime());
    } else {
      partition.watermark.publishBusy(output);
    }
  }
}
