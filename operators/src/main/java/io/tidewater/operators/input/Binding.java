package io.tidewater.operators.input;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.json.RowDecoder;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A set of columns, with the decoder for them and the way from its rows to the sink's. */
final class Binding {
  private static final Set<ColumnType> RAW =
      Set.of(Simple.INT, Simple.LONG, Simple.FLOAT, Simple.DOUBLE, Simple.STRING, Simple.BINARY);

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
                shape.columns().stream().map(column -> spelt(column, schema)).toList()));
    this.step = step;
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

  /** Values of a logical type come in the usual spelling, whatever the column says of raw ones. */
  private static Column spelt(Column column, @Nullable Struct schema) {
    ColumnType field = Structs.at(schema, column.from());
    ColumnOptions options = column.options();
    return field == null || RAW.contains(field)
        ? column
        : column.with(
            new ColumnOptions(
                null,
                null,
                options.zone(),
                options.min(),
                options.max(),
                options.allowed(),
                options.tokenized()));
  }
}
