package io.tidewater.operators.format.internal.protobuf;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import io.tidewater.operators.format.internal.values.LimitException;
import io.tidewater.operators.format.internal.values.TypedPayloadBuilder;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** How to read a whole key or value. An instance serves one thread. */
final class RecordPlan {
  final MessagePlan message;
  private final ValuePlan value;
  private final ColumnType typeWithNanos;
  private final @Nullable SourceFields written;
  private final TimestampPrecision precision;

  RecordPlan(
      MessagePlan message, ValuePlan value, SourceFields written, TimestampPrecision precision) {
    this.message = message;
    this.value = value;
    this.typeWithNanos = TimestampPrecision.withNanos(value.type());
    this.written = value.type() instanceof ColumnType.Struct ? written : null;
    this.precision = precision;
  }

  /** Takes the bytes from {@code start} to their end. */
  Payload read(byte[] bytes, int start, StrictUtf8 utf8) throws BadValueException {
    Object[] parsed = new WireParser(bytes, start, utf8).parse(message);
    try {
      TypedPayloadBuilder values = new TypedPayloadBuilder();
      precision.sawNanos = false;
      value.writer().write(parsed, values);
      return values.build(precision.sawNanos ? typeWithNanos : value.type(), written);
    } catch (LimitException e) {
      throw e.toBadValue();
    } catch (IOException e) {
      throw new BadValueException(
          "as JSON it passes the limit of " + (RecordLimits.RECORD_BYTES >> 20) + " MiB");
    }
  }
}
