package io.tidewater.operators.format.internal.rows;

import io.tidewater.operators.decode.Column;
import java.util.function.Function;

/**
 * How a {@link RowDecoder} treats values that their columns cannot hold.
 *
 * @param tolerances gives that of each column
 * @param addsExtra whether rows have {@code _extra} for them, even if unknown fields are not kept
 */
public record MisfitPolicy(Function<Column, Tolerance> tolerances, boolean addsExtra) {
  /** Every such value makes a dead letter. */
  public static final MisfitPolicy NONE = new MisfitPolicy(column -> Tolerance.NONE, false);

  /** The same, for a reader whose misfits are not kept. */
  MisfitPolicy withoutExtra() {
    return new MisfitPolicy(tolerances, false);
  }
}
