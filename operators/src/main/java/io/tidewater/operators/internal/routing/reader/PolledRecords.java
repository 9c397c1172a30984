package io.tidewater.operators.internal.routing.reader;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.internal.routing.FieldMatch;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.SideOwner;
import io.tidewater.operators.source.UnwrappedRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** What one poll gave of one partition. Each record is looked into once, for all routes. */
final class PolledRecords {
  /** Stands for the text of a record that has no value, or could not be read. */
  private static final Object UNKNOWN = new Object();

  private static final Object ABSENT = new Object();

  final List<ConsumerRecord<byte[], byte[]>> records;

  /** The offsets that the poll has covered, with any that have no record. */
  final long from;

  final long next;
  final int leaderEpoch;

  /** The offset after the partition's last committed record; negative if it is not known. */
  final long end;

  private final Function<RecordField, RecordField.Reader> readers;
  private final Map<RecordField, @Nullable Object[]> texts = new HashMap<>();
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

  /** Tells by their indexes the records that are sure not to match. */
  IntPredicate mismatches(FieldMatch match) {
    @Nullable Object[] found =
        texts.computeIfAbsent(match.field(), unused -> new Object[records.size()]);
    RecordField.Reader reader = readers.apply(match.field());
    String wanted = match.text();
    boolean isChangeLog = match.field().isOfChangeLog();
    return index -> {
      Object text = found[index];
      if (text == null) {
        text = lookUp(reader, records.get(index));
        found[index] = text;
      }
      return text != UNKNOWN
          && !wanted.equals(text)
          && !(isChangeLog && mayPrecedeTombstone(index, found, reader));
    };
  }

  /** A tombstone has no field to read. After the last record, anything may come. */
  private boolean mayPrecedeTombstone(
      int index, @Nullable Object[] found, RecordField.Reader reader) {
    int after = index + 1;
    if (after < records.size() && found[after] == null) {
      found[after] = lookUp(reader, records.get(after));
    }
    return after == records.size() || found[after] == UNKNOWN;
  }

  /** Whether a match has found that it cannot tell of the record at this index. */
  boolean isUnreadable(int index) {
    if (texts.isEmpty()) {
      return false;
    }
    return texts.values().stream().anyMatch(found -> found[index] == UNKNOWN);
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

  private static Object lookUp(RecordField.Reader reader, ConsumerRecord<byte[], byte[]> record) {
    try {
      return record.value() == null
          ? UNKNOWN
          : Objects.requireNonNullElse(reader.textIn(KafkaRecord.of(record, 0, null)), ABSENT);
    } catch (BadValueException | UnavailableException leftToDecoders) {
      return UNKNOWN;
    }
  }
}
