package io.tidewater.operators.json;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.KeyReader;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowRules;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.RowShape.DeleteWhen;
import io.tidewater.operators.decode.RowShape.Deletes;
import io.tidewater.operators.decode.RowShape.KeyFormat;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.watermarks.FutureGuard;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/** Reads a record's JSON, and hands the row to the rules that all formats share. */
final class JsonDecoder implements RecordFormat.Decoder {
  private final JsonInput input = new JsonInput();
  private final RowRules rules;
  private final RowReader allColumns;

  /** Reads only what a delete needs, so that a fault in the rest cannot keep a row alive. */
  private final @Nullable RowReader deleteColumns;

  JsonDecoder(RowShape shape, FutureGuard guard) {
    Deletes deletes = shape.deletes();
    DeleteWhen when = deletes == null ? null : deletes.when();
    boolean jsonKeys = deletes != null && deletes.keyFormat() == KeyFormat.JSON;
    int arity = shape.rowColumns().size();
    Predicate<Column> identifying =
        column ->
            shape.key().contains(column.name())
                || shape.orderBy().contains(column.name())
                || shape.eventTime().equals(column.name());

    this.rules =
        new RowRules(
            shape, guard, key -> jsonKeys ? new JsonKeyReader(key, input) : KeyReader.ofText(key));
    List<Column> columns = shape.columns();
    this.allColumns = new RowReader(columns, column -> true, arity, shape.unknownFields(), when);
    this.deleteColumns =
        when == null
            ? null
            : new RowReader(columns, identifying, arity, UnknownFields.IGNORE, when);
  }

  @Override
  public Decoded decode(KafkaRecord record) {
    try {
      byte[] value = record.value();
      return value == null ? rules.nullValue(record) : decode(value, record);
    } catch (BadValueException e) {
      return new Decoded.Dead(e.reason());
    }
  }

  private Decoded decode(byte[] value, KafkaRecord record) throws BadValueException {
    GenericRowData row;
    try {
      row = input.read(value, allColumns);
    } catch (BadValueException fault) {
      if (deleteColumns == null) {
        throw fault;
      }
      row = input.read(value, deleteColumns);
      if (!RowReader.isDelete(row)) {
        throw fault;
      }
    }
    return RowReader.isDelete(row) ? rules.delete(row, record) : rules.row(row, record);
  }
}
