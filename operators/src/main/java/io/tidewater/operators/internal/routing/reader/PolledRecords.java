package io.tidewater.operators.internal.routing.reader;

import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.internal.routing.FieldMatch;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.SideOwner;
import io.tidewater.operators.source.UnwrappedRecord;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** What one poll gave of one partition. Each record is looked into once, for all routes. */
final class PolledRecords {
  final List<ConsumerRecord<byte[], byte[]>> records;

  /** The offsets that the poll has covered, with any that have no record. */
  final long from;

  final long next;
  final int leaderEpoch;

  /** The offset after the partition's last committed record; negative if it is not known. */
  final long end;

  private final Function<RecordField, RecordField.Reader> readers;
  private final Map<RecordField, FieldTexts> texts = new HashMap<>();
  private SideFormat.@Nullable Stored @Nullable [] sideRecords;

  PolledRecords(
      List<ConsumerRecord<byte[], byte[]>> records,
      long from,
      long next,
      int leaderEpoch,
      long end,
      Function<RecordField, RecordField.Reader> readers) {
    this.records = records;
    this.from = from;
    this.next = next;
    this.leaderEpoch = leaderEpoch;
    this.end = end;
    this.readers = readers;
  }

  /** Only the record at this index, to be looked into afresh. */
  PolledRecords only(int index) {
    var record = records.get(index);
    return new PolledRecords(
        List.of(record),
        record.offset(),
        record.offset() + 1,
        record.leaderEpoch().orElse(leaderEpoch),
        end,
        readers);
  }

  /** The index of the first record at or after this offset, or else the number of records. */
  int indexOf(long offset) {
    int low = 0;
    for (int high = records.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (records.get(middle).offset() < offset) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** The indexes of all records but those that are sure to fail one of these. */
  BitSet mayMatch(List<FieldMatch> matches) {
    BitSet found = new BitSet();
    found.set(0, records.size());
    for (FieldMatch match : matches) {
      found.and(textsOf(match.field()).mayHave(match.text(), match.field().isOfChangeLog()));
    }
    return found;
  }

  FieldTexts textsOf(RecordField field) {
    return texts.computeIfAbsent(field, unused -> new FieldTexts(records, readers.apply(field)));
  }

  /** Whether a match has found that it cannot tell of the record at this index. */
  boolean isUnreadable(int index) {
    for (FieldTexts field : texts.values()) {
      if (field.isUnknown(index)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the record at this index of a side topic was set aside for other tables. */
  boolean isOfOthers(int index, SideOwner owner) {
    if (SideFormat.isForeign(records.get(index))) {
      return false;
    }
    if (sideRecords == null) {
      sideRecords = new SideFormat.Stored[records.size()];
    }
    SideFormat.Stored stored = sideRecords[index];
    if (stored == null) {
      stored = UnwrappedRecord.read(records.get(index));
      sideRecords[index] = stored;
    }
    return !stored.isOf(owner);
  }
}
