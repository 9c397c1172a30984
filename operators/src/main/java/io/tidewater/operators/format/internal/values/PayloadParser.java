package io.tidewater.operators.format.internal.values;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.text.Excerpts;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import java.io.IOException;
import java.util.function.Function;

/**
 * Has a reader walk through a payload, and makes sure that it is exactly one value within the
 * limits. Repeated fields are for the reader to find. An instance serves one thread.
 */
public final class PayloadParser {
  private static final int NAME_CHARACTERS = 80;

  /** Reads the value at the cursor's current token, up to its last token. */
  public interface Reader<C extends ValueCursor, T> {
    T read(C cursor) throws IOException, BadValueException;
  }

  private final StrictUtf8 utf8 = new StrictUtf8();
  private final JsonParsers parsers = new JsonParsers();

  /** For a reader that does not know which fields are private. No reason quotes a value. */
  public <T> T read(Payload payload, Reader<ValueCursor, T> reader) throws BadValueException {
    return payload instanceof JsonPayload text
        ? readJson(text.trimStart(), reader::read)
        : readTyped((TypedPayload) payload, reader, cursor -> "");
  }

  /** The same for JSON text, which must have no byte order mark. */
  public <T> T readJson(JsonPayload text, Reader<JsonCursor, T> reader) throws BadValueException {
    // Jackson lets overlong forms through, so UTF-8 is checked first.
    int valid = utf8.validLength(text.json(), text.start(), text.end());
    if (valid < text.length()) {
      throw new BadValueException("invalid UTF-8 at byte " + (text.start() + valid));
    }
    try (JsonCursor cursor = parsers.open(text)) {
      try {
        if (!cursor.begin()) {
          throw new BadValueException("expected JSON, but it is empty");
        }
        return requireEnd(reader.read(cursor), cursor);
      } catch (LimitException e) {
        throw e.toBadValue();
      } catch (JsonProcessingException e) {
        int offset = JsonSyntaxFault.of(e, text, cursor).offset();
        throw new BadValueException("invalid JSON near byte " + (text.start() + offset));
      }
    } catch (IOException | RuntimeException e) {
      throw failed(e);
    }
  }

  /**
   * For the reader of a row. A reason begins with the field at fault, and may quote the text unless
   * it is taken {@linkplain BadValueException#withoutValues without values}.
   *
   * @param pathOf names the place that a cursor is at
   */
  public <T> T readRow(
      Payload payload, Reader<ValueCursor, T> reader, Function<ValueCursor, String> pathOf)
      throws BadValueException {
    if (!(payload instanceof JsonPayload whole)) {
      return readTyped((TypedPayload) payload, reader, pathOf);
    }
    RecordLimits.requireRecordSize(whole.length());
    int valid = utf8.validLength(whole.json(), whole.start(), whole.end());
    JsonPayload text = whole.slice(whole.withoutByteOrderMark().start(), whole.start() + valid);
    try (JsonCursor cursor = parsers.open(text)) {
      if (valid < whole.length()) {
        throw new BadValueException("invalid UTF-8 at byte " + valid)
            .at(isCutOff(text, cursor) ? pathOf.apply(cursor) : "");
      }
      return requireEnd(readValue(text, cursor, reader, pathOf), cursor);
    } catch (IOException | RuntimeException e) {
      throw failed(e);
    }
  }

  /** A cursor before the first token, for a reader that only looks. Nothing checks the rest. */
  public ValueCursor open(Payload payload) throws IOException {
    return payload instanceof JsonPayload text
        ? parsers.open(text.withoutByteOrderMark())
        : ((TypedPayload) payload).open();
  }

  /** Says that the current token is of the wrong kind, without quoting it. */
  public static BadValueException expected(String expected, ValueCursor cursor) {
    String found =
        switch (cursor.token()) {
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

  /** A field's name as a reason shows it. */
  public static String printable(String name) {
    return Excerpts.shorten(name, NAME_CHARACTERS);
  }

  private static <T> T readTyped(
      TypedPayload payload, Reader<ValueCursor, T> reader, Function<ValueCursor, String> pathOf)
      throws BadValueException {
    ValueCursor cursor = payload.open();
    try {
      cursor.next();
      return reader.read(cursor);
    } catch (BadValueException e) {
      throw e.at(pathOf.apply(cursor));
    } catch (LimitException e) {
      throw e.toBadValue().at(pathOf.apply(cursor));
    } catch (IOException | RuntimeException e) {
      throw failed(e);
    }
  }

  private static <T> T readValue(
      JsonPayload text,
      JsonCursor cursor,
      Reader<ValueCursor, T> reader,
      Function<ValueCursor, String> pathOf)
      throws IOException, BadValueException {
    try {
      if (!cursor.begin()) {
        throw new BadValueException(
            "expected JSON, but it is " + (text.length() == 0 ? "empty" : "blank"));
      }
      return reader.read(cursor);
    } catch (BadValueException e) {
      throw e.at(pathOf.apply(cursor));
    } catch (LimitException e) {
      throw e.toBadValue().at(pathOf.apply(cursor));
    } catch (JsonProcessingException e) {
      throw JsonSyntaxFault.of(e, text, cursor).toBadValue().at(pathOf.apply(cursor));
    }
  }

  private static <T> T requireEnd(T result, JsonCursor cursor)
      throws IOException, BadValueException {
    if (cursor.hasMore()) {
      throw new BadValueException("invalid JSON: there is text after the end of the value");
    }
    return result;
  }

  /** Reads to the end of the text. False if it is whole, or is malformed before its end. */
  private static boolean isCutOff(JsonPayload text, JsonCursor cursor) throws IOException {
    try {
      if (cursor.begin()) {
        cursor.skipChildren();
      }
      return false;
    } catch (JsonProcessingException e) {
      return JsonSyntaxFault.of(e, text, cursor).isCutOff();
    }
  }

  /** A record that trips up the parser must not stop the job on every restart. */
  private static BadValueException failed(Exception cause) {
    return new BadValueException("the JSON decoder failed: " + cause.getClass().getName());
  }
}
