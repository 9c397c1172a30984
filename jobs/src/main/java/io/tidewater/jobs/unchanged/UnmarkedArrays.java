package io.tidewater.jobs.unchanged;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.iceberg.types.Type;

/**
 * Debezium has markers for {@code text[]} and {@code integer[]}, but none for {@code smallint[]},
 * {@code oid[]}, {@code inet[]} or arrays of enums, which give the same columns. Only the elements
 * can rule the second group out.
 */
final class UnmarkedArrays {
  /** The longest label of an enum. Addresses and ranges of times are shorter. */
  private static final int LONGEST_ELEMENT_BYTES = 63;

  private static final JsonFactory JSON = new JsonFactory();

  private UnmarkedArrays() {}

  /** Whether a list of strings or integers could be of a type that has no marker. */
  static boolean mayInclude(ArrayData array, Type element) {
    return IntStream.range(0, array.size())
        .filter(i -> !array.isNullAt(i))
        .allMatch(
            i ->
                switch (element.typeId()) {
                  case STRING -> array.getString(i).toBytes().length <= LONGEST_ELEMENT_BYTES;
                  case INTEGER -> fits(array.getInt(i), element);
                  case LONG -> fits(array.getLong(i), element);
                  default -> true;
                });
  }

  /** The same for the JSON of a record that has not been decoded. */
  static boolean mayInclude(String array, Type element) {
    try (JsonParser parser = JSON.createParser(array)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        boolean isTooLong =
            token == JsonToken.VALUE_STRING
                && element.typeId() == Type.TypeID.STRING
                && parser.getText().getBytes(UTF_8).length > LONGEST_ELEMENT_BYTES;
        if (isTooLong
            || (token == JsonToken.VALUE_NUMBER_INT && !fits(parser.getLongValue(), element))) {
          return false;
        }
      }
      return true;
    } catch (IOException notOfThatType) {
      return true;
    }
  }

  private static boolean fits(long number, Type element) {
    return switch (element.typeId()) {
      case INTEGER -> number == (short) number;
      case LONG -> number >= Short.MIN_VALUE && number < 1L << 32;
      default -> true;
    };
  }
}
