package io.tidewater.operators.format.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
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
    for (byte each : bytes) {
      numbers.add(Byte.toString(each));
      dates.add(LocalDate.ofEpochDay(each).toString());
    }
  }

  /** Passes over the value at the current token, and says whether it is a marker. */
  boolean skip(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case VALUE_STRING -> isMarkerString(parser);
      case START_ARRAY -> skipArray(parser);
      case START_OBJECT -> skipMap(parser);
      default -> false;
    };
  }

  private boolean isMarkerString(JsonParser parser) throws IOException {
    return lengths.get(parser.getTextLength()) && strings.contains(parser.getText());
  }

  private boolean skipArray(JsonParser parser) throws IOException {
    int count = 0;
    boolean startsWithMarker = false;
    boolean spellsBytes = true;
    for (; parser.nextToken() != JsonToken.END_ARRAY; count++) {
      boolean isString = parser.hasToken(JsonToken.VALUE_STRING);
      if (count == 0 && isString) {
        startsWithMarker = isMarkerString(parser) || is(uuid, parser);
      }
      spellsBytes =
          spellsBytes
              && count < numbers.size()
              && is((isString ? dates : numbers).get(count), parser);
      parser.skipChildren();
    }
    return (count == 1 && startsWithMarker)
        || (count > 0 && spellsBytes && count == numbers.size());
  }

  private boolean skipMap(JsonParser parser) throws IOException {
    int count = 0;
    boolean isMarker = false;
    for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
      parser.nextToken();
      isMarker = ++count == 1 && key.equals(text) && is(text, parser);
      parser.skipChildren();
    }
    return isMarker;
  }

  private static boolean is(String wanted, JsonParser parser) throws IOException {
    return parser.getTextLength() == wanted.length() && parser.getText().equals(wanted);
  }
}
