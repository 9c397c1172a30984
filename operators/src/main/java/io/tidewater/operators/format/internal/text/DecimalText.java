package io.tidewater.operators.format.internal.text;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Decimal;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.CharBuffer;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.flink.table.data.DecimalData;

/** Reads a decimal from its digits, or from the bytes that Kafka Connect writes for it. */
final class DecimalText {
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]{2,1000}={0,2}");

  private DecimalText() {}

  static DecimalData fromDigits(char[] text, int start, int end, Decimal type)
      throws BadValueException {
    try {
      return NumberText.toDecimal(text, start, end, type.precision(), type.scale());
    } catch (BadValueException e) {
      throw !NumberText.isNumber(text, start, end) && isBase64(text, start, end)
          ? new BadValueException("it is not a number; if it is base64, set format: base64")
          : e;
    }
  }

  /** The bytes are the unscaled value, at the column's scale, in big-endian two's complement. */
  static DecimalData fromBase64(char[] text, int start, int end, Decimal type)
      throws BadValueException {
    if (!isBase64(text, start, end)) {
      throw new BadValueException("it is not base64");
    }
    BigDecimal value =
        new BigDecimal(new BigInteger(BytesText.toBinary(text, start, end)), type.scale());
    if (value.precision() > type.precision()) {
      throw new BadValueException("it is out of range");
    }
    return Objects.requireNonNull(
        DecimalData.fromBigDecimal(value, type.precision(), type.scale()));
  }

  // Demanding the padding keeps most numbers in quotes from passing as bytes.
  private static boolean isBase64(char[] text, int start, int end) {
    return (end - start) % 4 == 0
        && BASE64.matcher(CharBuffer.wrap(text, start, end - start)).matches();
  }
}
