package io.tidewater.operators.format.internal.avro;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.values.LimitException;
import io.tidewater.operators.format.internal.values.TypedPayloadBuilder;
import io.tidewater.operators.format.internal.values.ValueWriter;
import java.io.EOFException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A compiled Avro schema: its column type, and the way from its bytes to typed values.
 *
 * @param written null except for a whole record
 */
record CompiledSchema(ColumnType type, Copier copier, @Nullable SourceFields written) {
  CompiledSchema(ColumnType type, Copier copier) {
    this(type, copier, null);
  }

  /** Reads one value and writes one. */
  interface Copier {
    void copy(AvroDatum in, ValueWriter out) throws IOException, BadValueException;
  }

  /** Takes all of the datum. */
  Payload read(AvroDatum datum) throws BadValueException {
    try {
      TypedPayloadBuilder values = new TypedPayloadBuilder();
      copier.copy(datum, values);
      datum.enter("");
      datum.requireEnd();
      return values.build(type, written);
    } catch (BadValueException e) {
      throw e.at(datum.field());
    } catch (IOException | RuntimeException e) {
      throw new BadValueException(reason(e)).at(datum.field());
    }
  }

  // The libraries' own messages may quote the data.
  private static String reason(Exception fault) {
    if (fault instanceof EOFException) {
      return "the data ends too early";
    }
    if (fault instanceof ValueWriter.TooLargeException) {
      return "as JSON it passes the limit of " + (RecordLimits.RECORD_BYTES >> 20) + " MiB";
    }
    if (fault instanceof LimitException passed) {
      return passed.limit() == LimitException.Limit.DEPTH
          ? "it is nested deeper than " + RecordLimits.DEPTH + " levels"
          : passed.toBadValue().reason();
    }
    return "the data is malformed (" + fault.getClass().getSimpleName() + ")";
  }
}
