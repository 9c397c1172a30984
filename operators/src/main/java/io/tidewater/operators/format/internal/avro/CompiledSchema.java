package io.tidewater.operators.format.internal.avro;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.decode.SourceFields;
import java.io.EOFException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A compiled Avro schema: its column type, and the way from its bytes to JSON.
 *
 * @param written null except for a whole record
 */
record CompiledSchema(ColumnType type, Copier copier, @Nullable SourceFields written) {
  CompiledSchema(ColumnType type, Copier copier) {
    this(type, copier, null);
  }

  /** Reads one value and writes one. */
  interface Copier {
    void copy(AvroDatum in, JsonGenerator out) throws IOException, BadValueException;
  }

  /** Takes all of the datum. */
  Payload read(AvroDatum datum) throws BadValueException {
    try {
      JsonBuffer json = JsonBuffer.of(copier, datum);
      datum.enter("");
      datum.requireEnd();
      return json.toPayload(type, written);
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
    if (fault instanceof JsonBuffer.FullException) {
      return "as JSON it passes the limit of " + (RecordLimits.RECORD_BYTES >> 20) + " MiB";
    }
    if (fault instanceof StreamConstraintsException) {
      return "it is nested deeper than " + RecordLimits.DEPTH + " levels";
    }
    return "the data is malformed (" + fault.getClass().getSimpleName() + ")";
  }
}
