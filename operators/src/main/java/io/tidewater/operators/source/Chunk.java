package io.tidewater.operators.source;

import io.tidewater.operators.source.internal.PartitionSplit;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * The decoded records that one poll returned for one partition. A chunk is emitted whole, so no
 * checkpoint barrier falls inside it.
 *
 * @param next the offset to read next, which is past any aborted records and transaction markers
 * @param end the offset after the partition's last committed record; negative if not yet known
 * @param memory what the decoder knows of the records before {@code next}
 * @param leaderEpoch as in {@link PartitionSplit}
 */
@Internal
public record Chunk(
    List<Reading> records, long next, long end, Chunk.Kind kind, String memory, int leaderEpoch) {

  public enum Kind {
    ORDINARY,
    /** The offsets before {@code next} had expired, and were skipped. */
    AFTER_GAP,
    /** The gate holds back the record at {@code next}. */
    AT_GATE,
    /** The record at {@code next} cannot be decoded until a service answers. */
    WAITING
  }
}
