package io.tidewater.operators.format.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import io.tidewater.operators.format.internal.text.TextParser;
import io.tidewater.operators.format.internal.values.JsonPayload;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.flink.table.data.GenericRowData;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Reads the columns that come from a record's Kafka key or its headers. */
final class KeyAndHeaderColumns {
  private final List<Source> sources = new ArrayList<>();
  private final Encoding.@Nullable Reader keys;
  private final RowInput input;
  private final boolean isChangeLog;
  private final boolean isPrivate;
  private final StrictUtf8 utf8 = new StrictUtf8();

  /**
   * For those of the shape's columns that are not read from the value.
   *
   * @param ofDelete tells the columns that a delete needs
   * @param keys null if Kafka keys are plain text
   */
  KeyAndHeaderColumns(
      RowShape shape, Predicate<Column> ofDelete, Encoding.@Nullable Reader keys, RowInput input) {
    this.keys = keys;
    this.input = input;
    this.isChangeLog = shape.changeLog() != null;
    this.isPrivate = !HiddenFields.of(shape).isNothing();
    for (int position = 0; position < shape.columns().size(); position++) {
      Column column = shape.columns().get(position);
      if (column.part() != RecordPart.VALUE) {
        sources.add(new Source(column, position, ofDelete.test(column)));
      }
    }
  }

  /** For a row of kind {@code DELETE}, it fills only those that a delete needs. Returns the row. */
  GenericRowData fill(GenericRowData row, KafkaRecord record)
      throws BadValueException, UnavailableException {
    Payload key = null;
    for (int i = 0; i < sources.size(); i++) {
      Source source = sources.get(i);
      if (RowReader.isDelete(row) && !source.isOfDelete) {
        continue;
      }
      byte[] bytes = source.bytesIn(record);
      source.isPresent =
          bytes != null || (source.header != null && record.lastHeader(source.header) != null);
      try {
        if (bytes != null && keys != null && source.header == null) {
          key = key != null ? key : payloadOf(bytes, keys, record);
          row.setField(source.position, source.fromPayload(key));
        } else if (bytes != null) {
          row.setField(source.position, source.fromText(bytes));
        }
      } catch (BadValueException e) {
        throw e.at(
            source.column.name() + " (from " + RecordPart.describe(source.column.from()) + ")");
      }
    }
    return row;
  }

  /** Tells whether the last record had this column's header, key or field of the key. */
  BooleanSupplier presenceOf(Column column) {
    Source source =
        sources.stream()
            .filter(each -> each.column.name().equals(column.name()))
            .findAny()
            .orElseThrow();
    return () -> source.isPresent;
  }

  private static Payload payloadOf(byte[] key, Encoding.Reader keys, KafkaRecord record)
      throws BadValueException, UnavailableException {
    try {
      return keys.readKey(key, record);
    } catch (BadValueException e) {
      // An encoding does not know what is private.
      throw new BadValueException(e.reason(), "it is not written as source.key-format says");
    }
  }

  /** One column. Each reads the key for itself, so that a fault in one spares a delete. */
  private final class Source {
    final Column column;
    final int position;
    final boolean isOfDelete;
    final @Nullable String header;
    private final List<String> path;
    private final @Nullable TextParser text;
    private RowInput.@Nullable Reader reader;
    private @Nullable ColumnType readerSchema;
    boolean isPresent;

    Source(Column column, int position, boolean isOfDelete) {
      this.column = column;
      this.position = position;
      this.isOfDelete = isOfDelete;
      this.path = RecordPart.within(column.from());
      this.header = column.part() == RecordPart.HEADER ? path.get(0) : null;
      boolean isWhole = header != null || path.isEmpty();
      this.text = isWhole && !column.type().isNested() ? TextParser.of(column) : null;
    }

    byte @Nullable [] bytesIn(KafkaRecord record) {
      if (header == null) {
        return record.key();
      }
      Header last = record.lastHeader(header);
      return last == null ? null : last.value();
    }

    Object fromText(byte[] bytes) throws BadValueException {
      RecordLimits.requireRecordSize(bytes);
      if (text == null) {
        throw new BadValueException("text has no fields; set source.key-format to json or avro");
      }
      if (isPrivate && !column.options().tokenized() && JsonPayload.of(bytes).startsNested()) {
        throw new BadValueException(
            "it looks like JSON, and could hold a private field; tokenise the column, or read a field of the key");
      }
      if (column.type() == ColumnType.Simple.BINARY
          || (column.type() instanceof ColumnType.Fixed fixed && fixed.length() == bytes.length)) {
        return bytes;
      }
      int valid = utf8.validLength(bytes);
      if (valid < bytes.length) {
        throw new BadValueException("invalid UTF-8 at byte " + valid);
      }
      return text.parse(new String(bytes, UTF_8));
    }

    @Nullable Object fromPayload(Payload key) throws BadValueException {
      ColumnType schema = key.schema();
      boolean hasFields =
          key instanceof JsonPayload json
              ? json.startsNested()
              : schema != null && schema.isNested();
      if (hasFields && path.isEmpty() && column.type() == ColumnType.Simple.STRING) {
        ByteBuffer json = key.toJson();
        byte[] whole = new byte[json.remaining()];
        json.get(json.position(), whole);
        return fromText(whole);
      }
      if (reader == null || !Objects.equals(schema, readerSchema)) {
        reader = readerFor(schema);
        readerSchema = schema;
      }
      return input.parse(key, reader).getField(0);
    }

    private RowInput.Reader readerFor(@Nullable ColumnType schema) {
      Column inKey = new Column(column.name(), column.type(), path, column.options());
      Tolerance tolerance =
          schema == null && isChangeLog
              ? new Tolerance(Tolerance.Remedy.NONE, null, null, Tolerance.Input.CONNECT)
              : Tolerance.NONE;
      RowInProgress reading = new RowInProgress(RowShape.UnknownFields.IGNORE);
      int slot = reading.slots.reserve(1);
      ColumnOptions options = (schema == null ? inKey : inKey.readFrom(schema)).options();
      ColumnTarget target = new ColumnTarget(path, column.type(), options, tolerance, slot);
      ValueReader root = new ValueReader(List.of(target), null, HiddenFields.NOTHING, reading);
      ObjectReader fields = path.isEmpty() ? null : root.object();
      BooleanSupplier hasField = fields == null ? () -> true : fields.presenceOf(path);
      return (cursor, hasSchema) -> {
        reading.reset(hasSchema);
        boolean isNull = cursor.isAt(JsonToken.VALUE_NULL);
        root.read(cursor);
        isPresent = isNull || hasField.getAsBoolean();
        return reading.slots.takeRow(slot, 1, 1);
      };
    }
  }
}
