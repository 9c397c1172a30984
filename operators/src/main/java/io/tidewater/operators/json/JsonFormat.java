package io.tidewater.operators.json;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.FlinkTypes;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.RowShape.KeyFormat;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.EnvelopeReader;
import io.tidewater.operators.format.internal.rows.RowDecoder;
import io.tidewater.watermarks.FutureGuard;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;

/**
 * Records whose value is one JSON object in UTF-8. A value that its column cannot hold makes the
 * record a dead letter; {@code docs/json.md} says how each type is written.
 *
 * <pre>{@code
 * RecordFormat format = new JsonFormat(shape);
 * Decoded decoded = format.newDecoder().decode(record);
 * }</pre>
 */
public final class JsonFormat implements RecordFormat {
  private static final long serialVersionUID = 1L;

  private final RowShape shape;
  private final FutureGuard guard;

  /** Reads rows of the given shape, whose event times may be up to an hour ahead. */
  public JsonFormat(RowShape shape) {
    this(shape, FutureGuard.DEFAULT);
  }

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
  public List<String> sourceFields() {
    return shape.columns().stream().flatMap(column -> column.from().stream()).toList();
  }

  @Override
  public RowType rowType() {
    return FlinkTypes.rowType(shape.rowColumns());
  }

  @Override
  public Decoder newDecoder() {
    KeyFormat keys = shape.keyFormat();
    if (keys != KeyFormat.STRING && keys != KeyFormat.JSON) {
      throw new IllegalArgumentException(
          "JsonFormat cannot read " + (keys == KeyFormat.AVRO ? "Avro" : keys) + " keys");
    }
    Encoding.Reader json = new JsonEncoding().newReader();
    RowDecoder rows = new RowDecoder(shape, guard, keys == KeyFormat.JSON ? json : null);
    return record -> {
      try {
        return rows.decode(EnvelopeReader.NONE.unwrap(record, json), record);
      } catch (BadValueException e) {
        return new Decoded.Dead(e.reason());
      } catch (UnavailableException e) {
        return new Decoded.Wait(String.valueOf(e.getMessage()));
      }
    };
  }
}
