package io.tidewater.operators.format.internal.rows;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.JsonScanner;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.function.Function;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/**
 * Hands a payload to the reader of a row. Simple JSON text goes through the {@link JsonScanner},
 * which is faster. Everything else goes through a {@link ValueCursor}, and only that way finds
 * faults.
 */
final class RowInput {

  /** Reads the value at the parser's current token, up to its last token. */
  interface Reader {
    GenericRowData read(ValueCursor cursor, boolean hasSchema)
        throws IOException, BadValueException;

    /** The row that {@link #read} would give, or null to leave the record to that. */
    default @Nullable GenericRowData skim(JsonScanner text) throws BadValueException {
      return null;
    }
  }

  /** Below the limits on names and tokens, which plain text therefore need not check. */
  private static final int MAX_PLAIN_BYTES = 32 << 10;

  private static final int MAX_REST = 64;

  private final Function<ValueCursor, String> pathOf;
  private final PayloadParser parser = new PayloadParser();
  private final JsonScanner plain = new JsonScanner();
  private int missesInARow;

  /** For how many more records no skim is tried, since the last ones were not plain. */
  private int rest;

  RowInput(ReasonPrivacy discretion) {
    this.pathOf = cursor -> FieldFaults.path(cursor, discretion);
  }

  GenericRowData read(Payload payload, Reader reader) throws BadValueException {
    if (!(payload instanceof JsonPayload text)) {
      return parse(payload, reader);
    }
    if (rest > 0) {
      rest--;
    } else {
      GenericRowData row = skim(text, reader);
      if (row != null) {
        missesInARow = 0;
        return row;
      }
      rest = missesInARow;
      missesInARow = Math.min(MAX_REST, missesInARow + 1);
    }
    return parse(payload, reader);
  }

  @Nullable GenericRowData skim(JsonPayload payload, Reader reader) {
    if (payload.length() > MAX_PLAIN_BYTES) {
      return null;
    }
    plain.start(payload);
    try {
      return reader.skim(plain);
    } catch (BadValueException | RuntimeException e) {
      // Parsing finds the fault again, and words it.
      return null;
    }
  }

  GenericRowData parse(Payload payload, Reader reader) throws BadValueException {
    boolean hasSchema = payload.schema() != null;
    return parser.readRow(payload, cursor -> reader.read(cursor, hasSchema), pathOf);
  }
}
