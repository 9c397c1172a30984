package io.tidewater.operators.format.internal.rules;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.watermarks.FutureGuard;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * What makes a record a row or a delete, whatever its encoding. A format reads the user's columns
 * and {@code _extra} into a row of {@link RowShape#rowColumns()}; these rules add Kafka's columns
 * and check the key, the version, the event time and the columns' rules. An instance serves one
 * thread.
 */
public final class RowRules {
  private static final Decoded FILTERED = new Decoded.Ignored("filtered");
  private static final String EVENT_TIME = "the event time";

  private final RowShape shape;
  private final RowComputer computer;
  private final RowLayout layout;
  private final ColumnRules columnRules;
  private final HollowDeletes hollowDeletes;
  private final FutureGuard guard;
  private final KeyReader keyReader;
  private final boolean orderedByKafka;
  private final @Nullable ChangeStamp stamp;

  private String topic = "";
  private StringData topicValue = StringData.fromString("");

  /**
   * Applies the rules of one shape.
   *
   * @param keyReaders makes the reader of Kafka keys, given the key columns
   * @throws IllegalArgumentException if the shape names a column that is absent or of a wrong type
   */
  public RowRules(RowShape shape, FutureGuard guard, Function<List<Column>, KeyReader> keyReaders) {
    this.shape = shape;
    this.layout = new RowLayout(shape);
    this.computer = new RowComputer(shape, layout);
    this.columnRules = new ColumnRules(shape, layout);
    this.hollowDeletes = new HollowDeletes(shape, layout);
    this.guard = guard;
    this.stamp = shape.keepsEveryChange() ? new ChangeStamp(shape, layout) : null;
    this.keyReader = keyReaders.apply(Arrays.stream(layout.key).mapToObj(layout::column).toList());
    this.orderedByKafka = shape.isOrderedWithoutValue();
  }

  /** Completes a row that is to be written, unless the filter leaves it out. */
  public Decoded row(GenericRowData row, KafkaRecord record) throws BadValueException {
    addKafkaColumns(row, record);
    if (!Boolean.TRUE.equals(computer.verdict(row, List.of()))) {
      return filteredOut(row, List.of(), false, record);
    }
    computer.fill(row, List.of());
    checkKeyAndVersion(row);
    long eventTime = eventTime(row, record);
    checkValues(row, List.of());
    return finish(row, eventTime, List.of());
  }

  /** Completes a delete. Key columns that the row lacks come from the Kafka key. */
  public Decoded.Row delete(GenericRowData row, KafkaRecord record)
      throws BadValueException, UnavailableException {
    row.setRowKind(RowKind.DELETE);
    identifyMarked(row, List.of(), record);
    hollowDeletes.check(row);
    return finish(row, eventTime(row, record), List.of());
  }

  /** Completes the delete that a record with a null value stands for. */
  public Decoded.Row nullValue(GenericRowData row, KafkaRecord record)
      throws BadValueException, UnavailableException {
    if (shape.deletes() == null) {
      throw new BadValueException(
          "the value is null, and this job does not delete; null values delete their key with"
              + " job: upsert and order-by: [_kafka_offset]");
    }
    if (!orderedByKafka && stamp != null) {
      throw new BadValueException(
          "the value is null, so it does not say when its key was deleted; for null values to end an interval, set event-time.column to _kafka_timestamp and leave history.order-by out");
    }
    if (!orderedByKafka) {
      throw new BadValueException(
          "the value is null, so it has no "
              + String.join(", ", shape.orderBy())
              + " to order a delete by; for null values to delete their key, set order-by to"
              + " [_kafka_offset] or [_kafka_timestamp]");
    }
    identify(row, record);
    return finish(row, Decoded.NO_EVENT_TIME, List.of());
  }

  /** Whether the filter has left the record out. */
  public static boolean isFiltered(Decoded decoded) {
    return FILTERED.equals(decoded);
  }

  /** A row of nulls. */
  public GenericRowData emptyRow() {
    return new GenericRowData(layout.firstKafkaColumn + SystemColumns.KAFKA.size());
  }

  boolean keepsEveryChange() {
    return stamp != null;
  }

  RowLayout layout() {
    return layout;
  }

  RowComputer computer() {
    return computer;
  }

  /**
   * What becomes of a row that fails the filter. Where keys are updated, an older version may have
   * passed, and may even arrive later, so this one is a delete.
   */
  Decoded filteredOut(
      GenericRowData row, List<Integer> unchanged, boolean timeless, KafkaRecord record)
      throws BadValueException {
    if (shape.deletes() == null || Arrays.stream(layout.key).anyMatch(row::isNullAt)) {
      return FILTERED;
    }
    row.setRowKind(RowKind.DELETE);
    computer.fillVersion(row, unchanged);
    checkKeyAndVersion(row);
    return finish(
        row,
        timeless || row.isNullAt(layout.eventTime) ? Decoded.NO_EVENT_TIME : eventTime(row, record),
        List.of());
  }

  /** Gives its key and version to a delete that is a marked row, whose version may be computed. */
  void identifyMarked(GenericRowData row, List<Integer> unchanged, KafkaRecord record)
      throws BadValueException, UnavailableException {
    addKafkaColumns(row, record);
    computer.fillVersion(row, unchanged);
    identify(row, record);
  }

  void checkValues(GenericRowData row, List<Integer> exempt) throws BadValueException {
    for (int position : layout.required) {
      if (row.isNullAt(position) && !exempt.contains(position)) {
        throw missing(
            position,
            shape.isPartial()
                ? "a required column, which every partial update must have"
                : "a required column");
      }
    }
    columnRules.check(row);
  }

  /** Tokenizes last, so that every check sees the clear values. */
  Decoded.Row finish(GenericRowData row, long eventTime, List<Integer> unchanged) {
    if (stamp != null) {
      stamp.apply(row);
    }
    columnRules.tokenize(row);
    return new Decoded.Row(row, eventTime, Decoded.DECLARED_SCHEMA, unchanged);
  }

  /** Gives a delete its key and version. */
  void identify(GenericRowData row, KafkaRecord record)
      throws BadValueException, UnavailableException {
    addKafkaColumns(row, record);
    for (int position : layout.key) {
      if (row.isNullAt(position) && layout.column(position).part() != RecordPart.VALUE) {
        throw missing(position, "a key column");
      }
    }
    for (int position : layout.key) {
      if (row.isNullAt(position)) {
        try {
          addKey(row, record);
        } catch (BadValueException e) {
          throw e.at(
              layout.describe(position)
                  + ": a delete needs this key column, but its value"
                  + " lacks it and the Kafka key does not give it");
        }
      }
    }
    checkKeyAndVersion(row);
  }

  private void addKey(GenericRowData row, KafkaRecord record)
      throws BadValueException, UnavailableException {
    byte[] bytes = record.key();
    if (bytes == null) {
      throw new BadValueException("the Kafka key is null");
    }
    RecordLimits.requireRecordSize(bytes);
    GenericRowData key = keyReader.read(bytes, record);
    for (int i = 0; i < layout.key.length; i++) {
      int position = layout.key[i];
      if (row.isNullAt(position)) {
        if (key.isNullAt(i)) {
          throw new BadValueException("it has no " + layout.describe(position));
        }
        row.setField(position, key.getField(i));
      } else if (!key.isNullAt(i) && !Objects.deepEquals(row.getField(position), key.getField(i))) {
        // Half of one key and half of another would delete a third row.
        throw new BadValueException("it differs from the value in " + layout.describe(position));
      }
    }
  }

  void addKafkaColumns(GenericRowData row, KafkaRecord record) {
    if (!topic.equals(record.topic())) {
      topic = record.topic();
      // Rows share this value across threads, so it must not be left to materialise lazily.
      topicValue = StringData.fromBytes(StringData.fromString(topic).toBytes());
    }
    int first = layout.firstKafkaColumn;
    row.setField(first, topicValue);
    row.setField(first + 1, record.partition());
    row.setField(first + 2, record.offset());
    row.setField(first + 3, record.epoch());
    if (record.timestamp() >= 0 && record.timestamp() <= Long.MAX_VALUE / 1000) {
      // Any later, and it would wrap around when it is stored as microseconds.
      row.setField(first + 4, TimestampData.fromEpochMillis(record.timestamp()));
    }
  }

  void checkKeyAndVersion(GenericRowData row) throws BadValueException {
    requireValues(row, layout.key, "a key column");
    requireValues(row, layout.orderBy, "an order-by column");
    long bytes = size(row, layout.key) + size(row, layout.orderBy);
    if (bytes > RecordLimits.KEY_AND_VERSION_BYTES) {
      throw new BadValueException(
          "the key "
              + shape.key()
              + " and order-by "
              + shape.orderBy()
              + " values take "
              + bytes
              + " bytes; the limit is "
              + (RecordLimits.KEY_AND_VERSION_BYTES >> 10)
              + " KiB");
    }
  }

  long eventTime(GenericRowData row, KafkaRecord record) throws BadValueException {
    if (!(row.getField(layout.eventTime) instanceof TimestampData time)) {
      throw missing(layout.eventTime, EVENT_TIME);
    }
    if (guard.refuses(time.getMillisecond(), record.timestamp())) {
      String reference =
          record.timestamp() < 0
              ? "the clock"
              : "the clock or the Kafka timestamp " + Instant.ofEpochMilli(record.timestamp());
      String allowed = guard.maxFuture().toString().substring(2).toLowerCase(Locale.ROOT);
      String fault = " is more than event-time.max-future (" + allowed + ") ahead of " + reference;
      throw new BadValueException(time.toInstant() + fault, "it" + fault)
          .at(layout.describe(layout.eventTime));
    }
    return time.getMillisecond();
  }

  private void requireValues(GenericRowData row, int[] positions, String role)
      throws BadValueException {
    for (int position : positions) {
      if (row.isNullAt(position)) {
        // The event time orders the versions by default, and the user may know of no order-by.
        throw missing(position, position == layout.eventTime ? EVENT_TIME : role);
      }
    }
  }

  private BadValueException missing(int position, String role) {
    return new BadValueException("it is missing or null, but is " + role)
        .at(layout.describe(position));
  }

  private static long size(GenericRowData row, int[] positions) {
    long size = 0;
    for (int position : positions) {
      Object value = row.getField(position);
      if (value instanceof BinaryStringData text) {
        size += text.getSizeInBytes();
      } else if (value instanceof byte[] bytes) {
        size += bytes.length;
      } else {
        size += value instanceof DecimalData ? 2 * Long.BYTES : Long.BYTES;
      }
    }
    return size;
  }
}
