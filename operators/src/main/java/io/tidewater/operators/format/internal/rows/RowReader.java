package io.tidewater.operators.format.internal.rows;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape.DeleteWhen;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.format.internal.values.JsonScanner;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Reads the top-level object into a row, through a tree of readers that is built once. */
final class RowReader implements RowInput.Reader {
  private final RowInProgress reading;
  private final ObjectReader root;
  private final int firstSlot;
  private final int columnCount;
  private final int arity;
  private final boolean hasExtra;

  /**
   * Builds the readers.
   *
   * @param columns the first fields of a row; kept unknown fields go into the one after them
   * @param wanted which of them to read; the others stay null, as any past {@code arity} must
   */
  RowReader(
      List<Column> columns,
      Predicate<Column> wanted,
      int arity,
      UnknownFields unknownFields,
      @Nullable DeleteWhen deleteWhen,
      HiddenFields hidden,
      MisfitPolicy leniency) {
    this.hasExtra = unknownFields == UnknownFields.KEEP || leniency.addsExtra();
    this.reading = new RowInProgress(unknownFields);
    this.columnCount = Math.min(columns.size(), arity);
    this.arity = arity;
    this.firstSlot = reading.slots.reserve(columnCount);
    List<ColumnTarget> targets = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      if (column.from().isEmpty()) {
        throw new IllegalArgumentException("The column has no field to read: " + column.name());
      }
      if (column.part() != RecordPart.VALUE) {
        continue;
      }
      int slot = wanted.test(column) ? firstSlot + i : ColumnTarget.UNREAD;
      targets.add(
          new ColumnTarget(
              column.from(),
              column.type(),
              column.options(),
              leniency.tolerances().apply(column),
              slot));
    }
    if (deleteWhen != null && deleteWhen.field().isEmpty()) {
      throw new IllegalArgumentException("delete-when has no field to read");
    }
    this.root = new ObjectReader(targets, deleteWhen, hidden, reading);
  }

  static boolean isDelete(GenericRowData row) {
    return row.getRowKind() == RowKind.DELETE;
  }

  /** Whether the last record had a value that its column cannot hold. */
  boolean sawMisfit() {
    return reading.hasMisfit;
  }

  /** Whether the last record had this top-level field. */
  boolean saw(String name) {
    return root.saw(name);
  }

  /** Tells whether the last record had the field of a column that is read from this path. */
  BooleanSupplier presenceOf(List<String> path) {
    return root.presenceOf(path);
  }

  /** The last record's new fields that held nothing to tell their type by. */
  List<String> untypedFields() {
    return reading.untyped;
  }

  /** The pipeline's spelling of a top-level field's name. */
  String declaredName(String name) {
    return root.declaredName(name);
  }

  @Override
  public GenericRowData read(ValueCursor cursor, boolean hasSchema)
      throws IOException, BadValueException {
    if (cursor.token() != JsonToken.START_OBJECT) {
      throw FieldFaults.expected("a JSON object", cursor);
    }
    reading.reset(hasSchema);
    root.read(cursor);
    return takeRow();
  }

  @Override
  public @Nullable GenericRowData skim(JsonScanner text) throws BadValueException {
    reading.reset(false);
    return root.skim(text) && text.isAtEnd() ? takeRow() : null;
  }

  private GenericRowData takeRow() {
    GenericRowData row = reading.slots.takeRow(firstSlot, columnCount, arity);
    StringData extra = reading.extra.take();
    if (extra != null && hasExtra) {
      row.setField(columnCount, extra);
    }
    if (reading.delete) {
      row.setRowKind(RowKind.DELETE);
    }
    return row;
  }
}
