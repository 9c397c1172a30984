package io.tidewater.operators.format.internal.values;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.text.Excerpts;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Parses a payload as exactly one JSON value within the limits. It does not know which fields are
 * private, so its reasons never quote a value. An instance serves one thread.
 *
 * <p>This is public only for the {@code debezium} package, and may change in any release.
 */
public final class StrictJson {

  private static final int NAME_CHARACTERS = 80;

  /** Reads the value at the parser's current token, up to its last token. */
  public interface Reader<T> {
    T read(JsonParser parser) throws IOException, BadValueException;
  }

  private final StrictUtf8 utf8 = new StrictUtf8();
  private final JsonParsers parsers = new JsonParsers();

  /** The payload from its first token on, past a byte-order mark and white space. */
  public static Payload trimStart(Payload text) {
    byte[] bytes = text.json();
    int start = text.start() + (JsonParsers.hasByteOrderMark(text) ? 3 : 0);
    while (start < text.end() && isSpace(bytes[start])) {
      start++;
    }
    return start == text.start() ? text : new Payload(bytes, start, text.end(), text.schema());
  }

  /** Refuses text that is not exactly one value. Repeated fields are for the reader to find. */
  public <T> T read(Payload text, Reader<T> reader) throws BadValueException {
    requireUtf8(text);
    try (JsonParser parser =
        parsers.newParser(text.json(), text.start(), text.end() - text.start())) {
      if (parser.nextToken() == null) {
        throw new BadValueException("expected JSON, but it is empty");
      }
      T result = reader.read(parser);
      if (JsonParsers.hasMore(parser)) {
        throw new BadValueException("invalid JSON: there is text after the end of the value");
      }
      return result;
    } catch (StreamConstraintsException e) {
      String limit = String.valueOf(e.getOriginalMessage()).replaceFirst(", from `.*`", "");
      throw new BadValueException("past a limit: " + limit);
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      throw new BadValueException(
          "invalid JSON" + (at == null ? "" : " near byte " + (text.start() + at.getByteOffset())));
    } catch (IOException | RuntimeException e) {
      // A record that trips up the parser must not stop the job on every restart.
      throw new BadValueException("the JSON decoder failed: " + e.getClass().getName());
    }
  }

  /** Where the current token begins in the array of the text that is being parsed. */
  public static int tokenStart(Payload text, JsonParser parser) {
    return text.start() + (int) parser.currentTokenLocation().getByteOffset();
  }

  /** The value that began at {@code start} and ends with the current token. It has no schema. */
  public static Payload since(int start, Payload text, JsonParser parser) throws IOException {
    parser.finishToken();
    int end = text.start() + (int) parser.currentLocation().getByteOffset();
    return new Payload(text.json(), start, end, null);
  }

  /** Passes over the value at the current token, and gives its text. */
  public static Payload skip(Payload text, JsonParser parser) throws IOException {
    int start = tokenStart(text, parser);
    return since(start, text, parser.skipChildren());
  }

  /** Says that the current token is of the wrong kind. */
  public static BadValueException expected(String expected, JsonParser parser) {
    String found =
        switch (parser.currentToken()) {
          case START_OBJECT -> "an object";
          case START_ARRAY -> "an array";
          case END_ARRAY -> "the end of an array";
          case VALUE_STRING -> "a string";
          case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> "a number";
          case VALUE_TRUE, VALUE_FALSE -> "a boolean";
          default -> "null";
        };
    return new BadValueException("expected " + expected + ", found " + found);
  }

  /** Says that an object has two fields of this name. */
  public static BadValueException repeated(String name) {
    return new BadValueException("the field is given twice").at(printable(name));
  }

  public static String printable(String name) {
    return Excerpts.shorten(name, NAME_CHARACTERS);
  }

  public static boolean isSpace(byte character) {
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
  }

  public JsonGenerator newGenerator(OutputStream target) throws IOException {
    return parsers.newGenerator(target);
  }

  // Jackson lets overlong forms through.
  private void requireUtf8(Payload text) throws BadValueException {
    int valid = utf8.validLength(text.json(), text.start(), text.end());
    if (valid < text.end() - text.start()) {
      throw new BadValueException("invalid UTF-8 at byte " + (text.start() + valid));
    }
  }
}
