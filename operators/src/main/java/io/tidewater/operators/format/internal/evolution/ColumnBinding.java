package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.rows.RowDecoder;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** A set of columns, with the decoder for them and the way from its rows to the sink's. */
final class ColumnBinding {

  final RowShape shape;
  final RowDecoder decoder;
  final @Nullable Struct schema;

  /** Whether its rows have {@code _extra}. */
  final boolean hasExtra;

  /** The same columns with {@code _extra}, once a record has needed that. */
  @Nullable ColumnBinding withExtra;

  private Evolution.@Nullable Step step;
  private Evolution.Arrangement arrangement = row -> row;

  /**
   * Changes nothing yet.
   *
   * @param schema of the records, if they have one
   * @param step null if the rows are of the declared schema
   * @param addsExtra whether rows have {@code _extra}, whatever the shape says
   */
  ColumnBinding(
      RowShape shape,
      @Nullable Struct schema,
      Decoders decoders,
      Evolution.@Nullable Step step,
      boolean addsExtra) {
    this.schema = schema;
    this.hasExtra = addsExtra || shape.unknownFields() == RowShape.UnknownFields.KEEP;
    this.shape = shape;
    this.decoder =
        decoders.of(
            shape.reading(column -> schema == null ? column : column.readFrom(schema)),
            schema,
            addsExtra);
    this.step = step;
  }

  /** Makes the decoder for a set of columns. */
  interface Decoders {
    RowDecoder of(RowShape shape, @Nullable Struct schema, boolean addsExtra);
  }

  boolean isSettled() {
    return step == null;
  }

  /** Makes the table hold these columns, at the first row. False if they must be recomputed. */
  boolean settle() throws BadValueException, UnavailableException {
    if (step != null) {
      Optional<Evolution.Arrangement> taken = step.take();
      if (taken.isEmpty()) {
        return false;
      }
      arrangement = taken.get();
      step = null;
    }
    return true;
  }

  Decoded.Row arrange(Decoded.Row row) throws BadValueException {
    if (!shape.isPartial()
        && row.row() instanceof GenericRowData values
        && values.getRowKind() != RowKind.DELETE) {
      for (Map.Entry<Integer, Object> column : arrangement.defaults().entrySet()) {
        if (values.isNullAt(column.getKey()) && !decoder.sawFieldOf(column.getKey())) {
          values.setField(column.getKey(), column.getValue());
        }
      }
    }
    return arrangement.arrange(row);
  }
}
