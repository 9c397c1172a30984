package io.tidewater.operators.format.internal.values;

import com.fasterxml.jackson.core.JsonParser.NumberType;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.Payload;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Walks through the values of a {@link Payload}, whatever their encoding was. Envelopes and columns
 * are read through this interface, so they need not know the encodings.
 *
 * <p>It uses Jackson's names for the kinds of token: a struct or a map is an object, and a time or
 * bytes count as a string. A method that moves or reads throws if JSON text is malformed, and
 * throws a {@link LimitException} if any payload is past a limit.
 */
public interface ValueCursor extends Closeable {
  /** Moves to the next token. The caller must not move past the end of the outermost value. */
  JsonToken next() throws IOException;

  JsonToken token();

  default boolean isAt(JsonToken token) {
    return token() == token;
  }

  /** Moves to an object's next field and gives its name, or to the object's end and gives null. */
  default @Nullable String nextName() throws IOException {
    return next() == JsonToken.FIELD_NAME ? name() : null;
  }

  /** The name of the field whose name or value is the current token. */
  String name() throws IOException;

  /** Moves from the start of an object or array to its end. At any other token it stays. */
  void skipChildren() throws IOException;

  /** The names and indexes that lead to the current token. */
  JsonStreamContext context();

  /** The current scalar as its encoding gave it. Null in JSON text, which has only spellings. */
  @Nullable TypedValue typed();

  /** The current token as JSON spells it, without quotes or escapes. */
  String text() throws IOException;

  /** The same text in an array, which is valid until the cursor moves. */
  char[] textCharacters() throws IOException;

  int textOffset() throws IOException;

  int textLength() throws IOException;

  /** The smallest of int, long and big integer that holds the current whole number. */
  NumberType wholeNumberType() throws IOException;

  /** How many tokens it has passed. */
  long tokenCount();

  /** Where the current token begins, for {@link #since}. */
  int position();

  /** The value that began at the position and ends with the current token. It has no schema. */
  Payload since(int position) throws IOException;

  /** Moves to the end of the value at the current token, and gives that value. */
  default Payload skipValue() throws IOException {
    int start = position();
    skipChildren();
    return since(start);
  }
}
