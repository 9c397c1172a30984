package io.tidewater.operators.format.internal.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.format.internal.text.StrictUtf8;
import java.util.Arrays;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.jspecify.annotations.Nullable;

/**
 * Steps through the JSON that most records are: objects of scalars, with no escapes. It is never
 * the judge of a record. At anything else it gives up, and Jackson reads the record from its start.
 *
 * <p>An instance serves one thread.
 */
public final class JsonScanner {
  /** Longer numbers, times and the like are rare. */
  private static final int MAX_CHARACTERS = 128;

  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);

  /** What {@link #scalar} has found. */
  public enum Scalar {
    STRING,
    NUMBER_OR_BOOLEAN,
    NULL,
    NONE
  }

  private final StrictUtf8 utf8 = new StrictUtf8();
  private final char[] characters = new char[MAX_CHARACTERS];
  private byte[] bytes = {};
  private MemorySegment[] segments = {};
  private int position;
  private int end;

  // The last name or scalar, without its quotes.
  private int from;
  private int to;
  private boolean isAscii;

  public void start(JsonPayload payload) {
    bytes = payload.json();
    segments = new MemorySegment[] {MemorySegmentFactory.wrap(bytes)};
    position = payload.start();
    end = payload.end();
  }

  /** Steps over this punctuation, if it comes next. */
  public boolean skip(char expected) {
    if (peek() != expected) {
      return false;
    }
    position++;
    return true;
  }

  public boolean startsObject() {
    return peek() == '{';
  }

  public boolean isAtEnd() {
    peek();
    return position == end;
  }

  /** Steps over a field's name and its colon. */
  public boolean name() {
    return skip('"') && restOfString() && skip(':');
  }

  public Scalar scalar() {
    int first = peek();
    if (first == '"') {
      position++;
      return restOfString() ? Scalar.STRING : Scalar.NONE;
    }
    from = position;
    boolean isFound =
        first <= '9' ? number() : word(first == 'n' ? NULL : first == 't' ? TRUE : FALSE);
    to = position;
    isAscii = true;
    if (!isFound || length() > MAX_CHARACTERS) {
      return Scalar.NONE;
    }
    return first == 'n' ? Scalar.NULL : Scalar.NUMBER_OR_BOOLEAN;
  }

  public boolean is(byte[] text) {
    return Arrays.equals(bytes, from, to, text, 0, text.length);
  }

  public int length() {
    return to - from;
  }

  public String text() {
    return new String(bytes, from, length(), UTF_8);
  }

  /** A view of the record's own bytes. */
  public StringData string() {
    return BinaryStringData.fromAddress(segments, from, length());
  }

  /** The text, at the start of an array that is reused. Null if it is long or not ASCII. */
  public char @Nullable [] characters() {
    if (!isAscii || length() > MAX_CHARACTERS) {
      return null;
    }
    for (int i = 0; i < length(); i++) {
      characters[i] = (char) bytes[from + i];
    }
    return characters;
  }

  /** The next byte that is no white space; 0 at the end. */
  private int peek() {
    for (; position < end; position++) {
      byte next = bytes[position];
      if (next > ' ' || (next != ' ' && next != '\n' && next != '\r' && next != '\t')) {
        return next;
      }
    }
    return 0;
  }

  private boolean restOfString() {
    from = position;
    isAscii = true;
    for (int at = from; at < end; at++) {
      byte next = bytes[at];
      if (next == '"') {
        to = at;
        position = at + 1;
        return isAscii || utf8.validLength(bytes, from, to) == length();
      }
      if (next < ' ' || next == '\\') {
        if (next >= 0) {
          return false;
        }
        isAscii = false;
      }
    }
    return false;
  }

  /** What follows a number or a word is for the caller to check. */
  private boolean number() {
    take('-');
    if (!take('0') && !digits()) {
      return false;
    }
    if (take('.') && !digits()) {
      return false;
    }
    if (take('e') || take('E')) {
      var unused = take('+') || take('-');
      return digits();
    }
    return true;
  }

  private boolean digits() {
    int first = position;
    while (position < end && bytes[position] >= '0' && bytes[position] <= '9') {
      position++;
    }
    return position > first;
  }

  private boolean take(char expected) {
    boolean isThere = position < end && bytes[position] == expected;
    position += isThere ? 1 : 0;
    return isThere;
  }

  private boolean word(byte[] word) {
    position = Math.min(end, position + word.length);
    return Arrays.equals(bytes, from, position, word, 0, word.length);
  }
}
