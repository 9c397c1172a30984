package io.tidewater.operators.format.internal.changelog;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.format.internal.changelog.LogEntry.Moment;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.apache.kafka.common.utils.Utils;

/**
 * The hashes of a partition's last records, by which a short stretch that is sent again is known.
 * If a record is not among them and may yet be old, they are forgotten: once it has been applied,
 * the rest of its stretch must be applied too.
 *
 * @param latestTime the highest commit time so far
 * @param halfwayTime the same, up to the end of the half that is to be forgotten next
 * @param unknownUpTo records up to this commit time may have been forgotten, or never seen
 * @param batch the hash of the latest record's {@link Moment#batch}
 * @param hashes the oldest first; never changed
 */
@SuppressWarnings("ArrayRecordComponent") // It is copied for every record.
record RecentRecords(
    long nextOffset,
    long latestTime,
    long halfwayTime,
    long unknownUpTo,
    int batch,
    long[] hashes) {
  static final RecentRecords NONE = new RecentRecords(0, 0, 0, -1, 0, new long[0]);

  private static final int HALF = 16;

  /** Within one batch, the same change may well have been made twice. */
  boolean hasHad(KafkaRecord record, Moment moment) {
    if (moment.committedAt() > latestTime || moment.batch().hashCode() == batch) {
      return false;
    }
    long hash = hashOf(record);
    return Arrays.stream(hashes).anyMatch(each -> each == hash);
  }

  RecentRecords passing(KafkaRecord record) {
    return new RecentRecords(
        record.offset() + 1, latestTime, halfwayTime, unknownAt(record, latestTime), batch, hashes);
  }

  RecentRecords after(KafkaRecord record, Moment moment) {
    long latest = Math.max(latestTime, moment.committedAt());
    long unknown = unknownAt(record, latest);
    int forgotten = 0;
    if (moment.committedAt() <= unknown) {
      forgotten = hashes.length;
      unknown = latest;
    } else if (hashes.length == 2 * HALF) {
      forgotten = HALF;
      unknown = Math.max(unknown, halfwayTime);
    }
    long[] kept = Arrays.copyOfRange(hashes, forgotten, hashes.length + 1);
    kept[kept.length - 1] = hashOf(record);
    return new RecentRecords(
        record.offset() + 1,
        latest,
        kept.length == HALF + 1 ? latestTime : halfwayTime,
        unknown,
        moment.batch().hashCode(),
        kept);
  }

  String spelt() {
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * hashes.length);
    bytes.asLongBuffer().put(hashes);
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
  }

  static long[] parse(String spelt) {
    LongBuffer stored = ByteBuffer.wrap(Base64.getUrlDecoder().decode(spelt)).asLongBuffer();
    long[] hashes = new long[stored.remaining()];
    stored.get(hashes);
    return hashes;
  }

  /** Compaction may have removed a record from a gap, and left its copy. */
  private long unknownAt(KafkaRecord record, long latest) {
    return record.offset() == nextOffset ? unknownUpTo : latest;
  }

  private static long hashOf(KafkaRecord record) {
    byte[] value = Objects.requireNonNull(record.value());
    CRC32C checksum = new CRC32C();
    checksum.update(value);
    return ((long) Utils.murmur2(value) << Integer.SIZE) | checksum.getValue();
  }
}
