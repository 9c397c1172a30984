package io.tidewater.operators.format.internal.rows;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.regex.Pattern;

/**
 * Keeps the base64 of a decimal from being read as a number. Without a schema, Kafka Connect writes
 * 12.34 as {@code "BNI="}, and some other amounts as {@code "0900"} or {@code "1234"}. Digits from
 * {@code decimal.handling.mode=string} have the source's scale, no leading zero, no plus sign and
 * no exponent. Where that does not tell the two apart, the column's earlier values may.
 */
final class Base64DigitsCheck implements SpellingCheck {
  private static final int BASE64_GROUP = 4;
  private static final int LONGEST_BASE64 = 24;
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]{2,}={0,2}");
  private static final Pattern NUMBER = Pattern.compile("\\+?\\d+([eE]\\+?\\d+)?");
  private static final Pattern DIGITS = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?");

  private final int precision;
  private final int scale;

  /** Whether the last value that could be told apart was base64. */
  private boolean sendsBytes;

  /** Whether the source has shown that its scale is not the column's. */
  private boolean hasOtherScale;

  Base64DigitsCheck(ColumnType type) {
    this.scale = type instanceof Decimal decimal ? decimal.scale() : 0;
    this.precision =
        type instanceof Decimal decimal
            ? decimal.precision()
            : type == Simple.INT ? 10 : type == Simple.LONG ? 19 : Integer.MAX_VALUE;
  }

  @Override
  public void check(char[] text, int start, int end, boolean isQuoted) throws BadValueException {
    if (!isQuoted) {
      return;
    }
    String value = new String(text, start, end - start);
    if (value.length() % BASE64_GROUP != 0 || !BASE64.matcher(value).matches()) {
      noteDigits(value);
    } else if (!NUMBER.matcher(value).matches()) {
      // The parser refuses it.
      sendsBytes |= !value.equals("Infinity") && fitsAsBytes(value);
    } else if (!DIGITS.matcher(value).matches()
        || (fitsAsBytes(value) && (sendsBytes || (scale > 0 && !hasOtherScale)))) {
      throw new BadValueException(
          "it could be the base64 of a decimal as well as a number; declare a decimal of the source's scale with format: base64, or set format: digits");
    }
  }

  private void noteDigits(String value) {
    boolean isNews = sendsBytes || (scale > 0 && !hasOtherScale);
    if (isNews && DIGITS.matcher(value).matches()) {
      int point = value.indexOf('.');
      sendsBytes = false;
      hasOtherScale |= scale != (point < 0 ? 0 : value.length() - point - 1);
    }
  }

  private boolean fitsAsBytes(String base64) {
    return base64.length() <= LONGEST_BASE64
        && new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64))).precision()
            <= precision;
  }
}
