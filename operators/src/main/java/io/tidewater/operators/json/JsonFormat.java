package io.tidewater.operators.json;

import io.tidewater.operators.decode.FlinkTypes;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.watermarks.FutureGuard;
import org.apache.flink.table.types.logical.RowType;

/**
 * Records whose value is one JSON object in UTF-8. A value that its column cannot hold makes the
 * record a dead letter; {@code docs/json.md} says how each type is written.
 *
 * <pre>{@code
 * RecordFormat format = new JsonFormat(shape, new FutureGuard(Duration.ofHours(1)));
 * Decoded decoded = format.newDecoder().decode(record);
 * }</pre>
 */
public final class JsonFormat implements RecordFormat {
  private static final long serialVersionUID = 1L;

  private final RowShape shape;
  private final FutureGuard guard;

  /**
   * Reads rows of the given shape.
   *
   * @throws IllegalArgumentException if the shape names a column that is absent or of a wrong type
   */
  public JsonFormat(RowShape shape, FutureGuard guard) {
    this.shape = shape;
    this.guard = guard;
    // A faulty shape fails here, before a job is submitted with it.
    var unused = newDecoder();
  }

  @Override
  public RowType rowType() {
    return FlinkTypes.rowType(shape.rowColumns());
  }

  @Override
  public Decoder newDecoder() {
    return new JsonDecoder(shape, guard);
  }
}
