package io.tidewater.operators.format.internal.select;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.JsonScanner;
import io.tidewater.operators.format.internal.values.LimitException;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the text of one field in a payload, and reads no further. As for a column, a name in
 * another letter case will do. An instance serves one thread.
 */
public final class FieldFinder {
  /** Deeper values are left to Jackson, which knows the limit. */
  private static final int MAX_SCANNED_DEPTH = 32;

  private final List<String> path;
  private final List<byte[]> spellings;
  private final JsonScanner scanner = new JsonScanner();
  private final PayloadParser parser = new PayloadParser();

  public FieldFinder(List<String> path) {
    this.path = path;
    this.spellings = path.stream().map(name -> name.getBytes(UTF_8)).toList();
  }

  /**
   * Null if the field is absent, null or no scalar.
   *
   * @throws BadValueException if the payload is no object, or is malformed before the field
   */
  public @Nullable String textIn(Payload payload) throws BadValueException {
    String scanned = payload instanceof JsonPayload json ? scan(json) : null;
    if (scanned != null) {
      return scanned;
    }
    try (ValueCursor cursor = parser.open(payload)) {
      if (cursor.next() != JsonToken.START_OBJECT) {
        throw new BadValueException("expected an object");
      }
      return find(cursor, 0);
    } catch (LimitException e) {
      throw e.toBadValue();
    } catch (IOException | RuntimeException e) {
      throw new BadValueException("invalid JSON");
    }
  }

  /** From an object's start. It reaches the object's end unless the name is spelt exactly. */
  private @Nullable String find(ValueCursor cursor, int step) throws IOException {
    int depth = cursor.context().getNestingDepth();
    String found = null;
    for (String name = cursor.nextName(); name != null; name = cursor.nextName()) {
      JsonToken token = cursor.next();
      if (name.equalsIgnoreCase(path.get(step))) {
        if (step + 1 < path.size()) {
          found = token == JsonToken.START_OBJECT ? find(cursor, step + 1) : null;
        } else {
          found = token.isScalarValue() && token != JsonToken.VALUE_NULL ? cursor.text() : null;
        }
        if (name.equals(path.get(step))) {
          if (token.isNumeric()) {
            // Only what follows a number shows that it is whole.
            cursor.next();
          }
          break;
        }
      }
      while (cursor.context().getNestingDepth() > depth) {
        cursor.next();
      }
    }
    return found;
  }

  /** Null to leave the payload to Jackson. */
  private @Nullable String scan(JsonPayload json) {
    scanner.start(json);
    for (byte[] name : spellings) {
      if (!scanTo(name)) {
        return null;
      }
    }
    return switch (scanner.scalar()) {
      case STRING -> scanner.text();
      // Only what follows a number shows that it is whole.
      case NUMBER_OR_BOOLEAN -> scanner.skip(',') || scanner.skip('}') ? scanner.text() : null;
      case NULL, NONE -> null;
    };
  }

  private boolean scanTo(byte[] name) {
    if (!scanner.skip('{')) {
      return false;
    }
    while (scanner.name()) {
      if (scanner.is(name)) {
        return true;
      } else if (!scanOverValue(0) || !scanner.skip(',')) {
        return false;
      }
    }
    return false;
  }

  private boolean scanOverValue(int depth) {
    boolean isObject = scanner.skip('{');
    if (!isObject && !scanner.skip('[')) {
      return scanner.scalar() != JsonScanner.Scalar.NONE;
    }
    char end = isObject ? '}' : ']';
    if (scanner.skip(end)) {
      return true;
    }
    do {
      if (depth == MAX_SCANNED_DEPTH
          || (isObject && !scanner.name())
          || !scanOverValue(depth + 1)) {
        return false;
      }
    } while (scanner.skip(','));
    return scanner.skip(end);
  }
}
