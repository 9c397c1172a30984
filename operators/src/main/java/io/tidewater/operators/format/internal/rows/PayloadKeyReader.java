package io.tidewater.operators.format.internal.rows;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.rules.KeyReader;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/** Reads a Kafka key through its encoding, and then as JSON. */
final class PayloadKeyReader implements KeyReader {
  private final List<Column> key;
  private final List<Column> others;
  private final Encoding.Reader encoding;
  private final RowInput input;
  private final Tolerance withoutSchema;

  private @Nullable KeyColumnsReader reader;
  private @Nullable ColumnType readerSchema;

  PayloadKeyReader(
      List<Column> key,
      List<Column> all,
      Encoding.Reader encoding,
      RowInput input,
      boolean isChangeLog) {
    this.withoutSchema =
        isChangeLog
            ? new Tolerance(Tolerance.Remedy.NONE, null, null, Tolerance.Input.CONNECT)
            : Tolerance.NONE;
    this.key = key;
    this.others = all.stream().filter(column -> !key.contains(column)).toList();
    this.encoding = encoding;
    this.input = input;
  }

  @Override
  public GenericRowData read(byte[] bytes, KafkaRecord record)
      throws BadValueException, UnavailableException {
    Payload payload;
    try {
      payload = encoding.readKey(bytes, record);
    } catch (BadValueException e) {
      // An encoding does not know what is private.
      throw new BadValueException(e.reason(), "it is not written as source.key-format says");
    }
    return readerFor(payload.schema()).read(payload);
  }

  private KeyColumnsReader readerFor(@Nullable ColumnType schema) {
    if (reader == null || !Objects.equals(schema, readerSchema)) {
      List<Column> columns =
          schema == null ? key : key.stream().map(column -> column.readFrom(schema)).toList();
      reader =
          new KeyColumnsReader(
              columns, others, input, schema == null ? withoutSchema : Tolerance.NONE);
      readerSchema = schema;
    }
    return reader;
  }
}
