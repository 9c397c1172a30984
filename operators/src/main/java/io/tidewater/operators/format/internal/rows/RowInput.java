package io.tidewater.operators.format.internal.rows;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import io.tidewater.operators.format.internal.values.JsonParsers;
import io.tidewater.operators.format.internal.values.JsonScanner;
import java.io.IOException;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/** Makes sure that bytes are exactly one JSON value within the limits, while a reader takes it. */
final class RowInput {

  /** Reads the value at the parser's current token, up to its last token. */
  interface Reader {
    GenericRowData read(JsonParser parser, boolean hasSchema) throws IOException, BadValueException;

    /** The row that {@link #read} would give, or null to leave the record to that. */
    default @Nullable GenericRowData skim(JsonScanner text) throws BadValueException {
      return null;
    }
  }

  /** Below the limits on names and tokens, which plain text therefore need not check. */
  private static final int MAX_PLAIN_BYTES = 32 << 10;

  private static final int MAX_REST = 64;

  private final ReasonPrivacy discretion;
  private final StrictUtf8 utf8 = new StrictUtf8();
  private final JsonParsers parsers = new JsonParsers();
  private final JsonScanner plain = new JsonScanner();
  private int missesInARow;

  /** For how many more records no skim is tried, since the last ones were not plain. */
  private int rest;

  RowInput(ReasonPrivacy discretion) {
    this.discretion = discretion;
  }

  GenericRowData read(Payload payload, Reader reader) throws BadValueException {
    if (rest > 0) {
      rest--;
    } else {
      GenericRowData row = skim(payload, reader);
      if (row != null) {
        missesInARow = 0;
        return row;
      }
      rest = missesInARow;
      missesInARow = Math.min(MAX_REST, missesInARow + 1);
    }
    return parse(payload, reader);
  }

  @Nullable GenericRowData skim(Payload payload, Reader reader) {
    if (payload.end() - payload.start() > MAX_PLAIN_BYTES) {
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
    byte[] bytes = payload.json();
    int length = payload.end() - payload.start();
    RecordLimits.requireRecordSize(length);
    // Jackson lets overlong forms through, so UTF-8 is checked first.
    int valid = utf8.validLength(bytes, payload.start(), payload.end());
    int mark = JsonParsers.hasByteOrderMark(payload) ? 3 : 0;
    try (JsonParser parser = parsers.newParser(bytes, payload.start() + mark, valid - mark)) {
      if (valid < length) {
        throw new BadValueException("invalid UTF-8 at byte " + valid).at(pathAtEnd(parser));
      }
      return readOnlyValue(parser, length - mark, payload.schema() != null, reader);
    } catch (IOException | RuntimeException e) {
      // A record that trips up the parser must not stop the job on every restart.
      throw new BadValueException("the JSON decoder failed: " + e.getClass().getName());
    }
  }

  private GenericRowData readOnlyValue(
      JsonParser parser, int length, boolean hasSchema, Reader reader)
      throws IOException, BadValueException {
    GenericRowData row;
    try {
      if (parser.nextToken() == null) {
        throw new BadValueException(
            "expected JSON, but it is " + (length == 0 ? "empty" : "blank"));
      }
      row = reader.read(parser, hasSchema);
    } catch (BadValueException e) {
      throw e.at(FieldFaults.path(parser, discretion));
    } catch (JsonProcessingException e) {
      throw FieldFaults.malformed(e).at(FieldFaults.path(parser, discretion));
    }
    if (JsonParsers.hasMore(parser)) {
      throw new BadValueException("invalid JSON: there is text after the end of the value");
    }
    return row;
  }

  /** The field in which the input breaks off; empty if it is malformed before that. */
  private String pathAtEnd(JsonParser parser) throws IOException {
    try {
      parser.nextToken();
      parser.skipChildren();
      return "";
    } catch (JsonProcessingException e) {
      return String.valueOf(e.getOriginalMessage()).contains("end-of-input")
          ? FieldFaults.path(parser, discretion)
          : "";
    }
  }
}
