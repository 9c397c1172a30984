package io.tidewater.operators.format.internal.values;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.format.internal.values.TypedValue.BooleanValue;
import io.tidewater.operators.format.internal.values.TypedValue.Literal;
import java.io.IOException;

/**
 * Takes the values that an encoding reads, in their order. A method throws a {@link LimitException}
 * or a {@link TooLargeException} as soon as they pass a limit.
 */
public interface ValueWriter {
  /** A few bytes of a record can stand for any amount of data, so its size as JSON is limited. */
  final class TooLargeException extends IOException {
    private static final long serialVersionUID = 1L;
  }

  /** Starts a struct or a map. */
  void startObject() throws IOException;

  /** Names the field or the map's entry whose value comes next. */
  void name(String name) throws IOException;

  void endObject() throws IOException;

  void startArray() throws IOException;

  void endArray() throws IOException;

  void value(TypedValue value) throws IOException;

  void nullValue() throws IOException;

  /** Copies the value at the cursor, and leaves the cursor at the value's last token. */
  default void copy(ValueCursor in) throws IOException {
    int depth = 0;
    for (JsonToken token = in.token(); ; token = in.next()) {
      switch (token) {
        case START_OBJECT -> startObject();
        case FIELD_NAME -> name(in.name());
        case END_OBJECT -> endObject();
        case START_ARRAY -> startArray();
        case END_ARRAY -> endArray();
        case VALUE_NULL -> nullValue();
        case VALUE_TRUE, VALUE_FALSE -> value(new BooleanValue(token == JsonToken.VALUE_TRUE));
        default -> {
          TypedValue typed = in.typed();
          value(typed != null ? typed : new Literal(token, in.text()));
        }
      }
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      if (depth == 0) {
        return;
      }
    }
  }

  /** Copies a whole payload, such as a field's default. */
  default void copy(TypedPayload payload) throws IOException {
    payload.writeTo(this);
  }
}
