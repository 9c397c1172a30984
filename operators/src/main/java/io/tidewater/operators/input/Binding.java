package io.tidewater.operators.input;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.json.RowDecoder;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A set of columns, with the decoder for them and the way from its rows to the sink's. */
final class Binding {

  final RowShape shape;
  final RowDecoder decoder;
  private Evolution.@Nullable Step step;
  private Evolution.Arrangement arrangement = row -> row;

  /**
   * Changes nothing yet.
   *
   * @param schema of the records, if they have one
   * @param step null if the rows are of the declared schema
   */
  Binding(
      RowShape shape,
      @Nullable Struct schema,
      Function<RowShape, RowDecoder> decoders,
      Evolution.@Nullable Step step) {
    this.shape = shape;
    this.decoder =
        decoders.apply(
            shape.withColumns(
                shape.columns().stream()
                    .map(column -> schema == null ? column : column.readFrom(schema))
                    .toList()));
    this.step = step;
  }

  boolean isSettled() {
    return step == null;
  }

  /**
   * Makes the table hold these columns, at the first row. False if they must be worked out anew.
   */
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
    return arrangement.arrange(row);
  }
}
