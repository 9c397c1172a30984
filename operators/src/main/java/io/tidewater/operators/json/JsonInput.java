package io.tidewater.operators.json;

import com.fasterxml.jackson.core.ErrorReportConfiguration;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Limits;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.Utf8;
import java.io.IOException;
import org.apache.flink.table.data.GenericRowData;

/** Makes sure that bytes are exactly one JSON value within the limits, while a reader takes it. */
final class JsonInput {
  /** A token can take fifty times more memory in a row than in the record. */
  private static final int MAX_TOKENS = 5_000_000;

  private static final int MAX_NAME_BYTES = 50_000;

  private static final int RECORDS_PER_FACTORY = 256;
  private static final int BYTES_PER_FACTORY = 8 << 20;

  /** Reads the value at the parser's current token, up to its last token. */
  interface Reader {
    GenericRowData read(JsonParser parser, boolean hasSchema) throws IOException, BadValueException;
  }

  private final Discretion discretion;
  private final Utf8 utf8 = new Utf8();
  private final JsonFactoryBuilder settings =
      new JsonFactoryBuilder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          // Names are data when they are the keys of a map.
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          // The default keeps buffers on the thread, which can outlive the job.
          .recyclerPool(JsonRecyclerPools.newBoundedPool(1))
          .errorReportConfiguration(
              ErrorReportConfiguration.builder().maxErrorTokenLength(32).build())
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.DEPTH)
                  .maxNumberLength(Limits.NUMBER_LENGTH)
                  .maxStringLength(Limits.RECORD_BYTES)
                  .maxNameLength(MAX_NAME_BYTES)
                  .maxTokenCount(MAX_TOKENS)
                  .build());

  private JsonFactory factory = settings.build();
  private long factoryRecords;
  private long factoryBytes;

  JsonInput(Discretion discretion) {
    this.discretion = discretion;
  }

  GenericRowData read(Payload payload, Reader reader) throws BadValueException {
    byte[] bytes = payload.json();
    int length = payload.end() - payload.start();
    Limits.requireRecordSize(length);
    // Jackson lets overlong forms through, so UTF-8 is checked first.
    int valid = utf8.validLength(bytes, payload.start(), payload.end());
    int mark = length >= 3 && isByteOrderMark(bytes, payload.start()) ? 3 : 0;
    try (JsonParser parser = newParser(bytes, payload.start() + mark, valid - mark)) {
      if (valid < length) {
        throw new BadValueException("invalid UTF-8 at byte " + valid).at(pathAtEnd(parser));
      }
      return readOnlyValue(parser, length - mark, payload.schema() != null, reader);
    } catch (IOException | RuntimeException e) {
      // A record that trips up the parser must not stop the job on every restart.
      throw new BadValueException("the JSON decoder failed: " + e.getClass().getName());
    }
  }

  // A factory remembers the names it has seen, and copies them all for each record with a new one.
  // Starting afresh now and then keeps that cheap when the keys of a map never repeat.
  private JsonParser newParser(byte[] bytes, int start, int length) throws IOException {
    if (factoryRecords >= RECORDS_PER_FACTORY || factoryBytes >= BYTES_PER_FACTORY) {
      factory = settings.build();
      factoryRecords = 0;
      factoryBytes = 0;
    }
    factoryRecords++;
    factoryBytes += length;
    return factory.createParser(bytes, start, length);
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
      throw e.at(Faults.path(parser, discretion));
    } catch (JsonProcessingException e) {
      throw Faults.malformed(e).at(Faults.path(parser, discretion));
    }
    if (hasMore(parser)) {
      throw new BadValueException("invalid JSON: there is text after the end of the value");
    }
    return row;
  }

  private static boolean hasMore(JsonParser parser) throws IOException {
    try {
      return parser.nextToken() != null;
    } catch (JsonProcessingException e) {
      return true;
    }
  }

  /** The field in which the input breaks off; empty if it is malformed before that. */
  private String pathAtEnd(JsonParser parser) throws IOException {
    try {
      parser.nextToken();
      parser.skipChildren();
      return "";
    } catch (JsonProcessingException e) {
      return String.valueOf(e.getOriginalMessage()).contains("end-of-input")
          ? Faults.path(parser, discretion)
          : "";
    }
  }

  private static boolean isByteOrderMark(byte[] bytes, int start) {
    return bytes[start] == (byte) 0xEF
        && bytes[start + 1] == (byte) 0xBB
        && bytes[start + 2] == (byte) 0xBF;
  }
}
