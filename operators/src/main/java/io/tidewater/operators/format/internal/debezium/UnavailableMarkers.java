package io.tidewater.operators.format.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.TypedValue.BytesValue;
import io.tidewater.operators.format.internal.values.TypedValue.Literal;
import io.tidewater.operators.format.internal.values.TypedValue.StringValue;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Knows the forms that the stand-in for an unavailable value takes in columns of each type. */
final class UnavailableMarkers {
  private static final String HEX = "hex:";

  private final String text;
  private final String uuid;
  private final Set<String> strings;
  private final BitSet lengths = new BitSet();
  private final BitSet utf8Lengths = new BitSet();

  // An array of integers holds the marker's bytes, and in an array of dates these are epoch days.
  private final List<String> numbers = new ArrayList<>();
  private final List<String> dates = new ArrayList<>();

  UnavailableMarkers(String configured) {
    byte[] bytes =
        configured.matches(HEX + "(?:\\p{XDigit}{2})++")
            ? HexFormat.of().parseHex(configured.substring(HEX.length()))
            : configured.getBytes(UTF_8);
    text = new String(bytes, UTF_8);
    uuid = UUID.nameUUIDFromBytes(bytes).toString();
    String quoted = '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    strings =
        Set.copyOf(
            List.of(
                text,
                configured,
                Base64.getEncoder().encodeToString(bytes),
                Base64.getUrlEncoder().encodeToString(bytes),
                HexFormat.of().formatHex(bytes),
                '{' + quoted + ':' + quoted + '}'));
    strings.forEach(string -> lengths.set(string.length()));
    strings.forEach(string -> utf8Lengths.set(string.getBytes(UTF_8).length));
    for (byte each : bytes) {
      numbers.add(Byte.toString(each));
      dates.add(LocalDate.ofEpochDay(each).toString());
    }
  }

  /** Passes over the value at the current token, and says whether it is a marker. */
  boolean skip(ValueCursor cursor) throws IOException {
    return switch (cursor.token()) {
      case VALUE_STRING -> isMarkerString(cursor);
      case START_ARRAY -> skipArray(cursor);
      case START_OBJECT -> skipMap(cursor);
      default -> false;
    };
  }

  private boolean isMarkerString(ValueCursor cursor) throws IOException {
    TypedValue typed = cursor.typed();
    boolean mayBe;
    // The lengths rule out nearly all values, and typed ones without spelling them.
    if (typed instanceof StringValue string) {
      mayBe = utf8Lengths.get(string.utf8().length);
    } else if (typed instanceof BytesValue bytes) {
      mayBe = lengths.get(bytes.base64Length());
    } else {
      mayBe = (typed == null || typed instanceof Literal) && lengths.get(cursor.textLength());
    }
    return mayBe && strings.contains(cursor.text());
  }

  private boolean skipArray(ValueCursor cursor) throws IOException {
    int count = 0;
    boolean startsWithMarker = false;
    boolean spellsBytes = true;
    for (; cursor.next() != JsonToken.END_ARRAY; count++) {
      boolean isString = cursor.isAt(JsonToken.VALUE_STRING);
      if (count == 0 && isString) {
        startsWithMarker = isMarkerString(cursor) || is(uuid, cursor);
      }
      spellsBytes =
          spellsBytes
              && count < numbers.size()
              && is((isString ? dates : numbers).get(count), cursor);
      cursor.skipChildren();
    }
    return (count == 1 && startsWithMarker)
        || (count > 0 && spellsBytes && count == numbers.size());
  }

  private boolean skipMap(ValueCursor cursor) throws IOException {
    int count = 0;
    boolean isMarker = false;
    for (String key = cursor.nextName(); key != null; key = cursor.nextName()) {
      cursor.next();
      isMarker = ++count == 1 && key.equals(text) && is(text, cursor);
      cursor.skipChildren();
    }
    return isMarker;
  }

  private static boolean is(String wanted, ValueCursor cursor) throws IOException {
    return cursor.textLength() == wanted.length() && cursor.text().equals(wanted);
  }
}
