package io.tidewater.operators.format.internal.rows;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.values.TypedValue;
import java.nio.CharBuffer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lets text into a column of numbers or booleans only if it is spelt as the column would spell it.
 * A code {@code "007"} is not the number 7, nor a version {@code "1.10"} the number 1.1.
 */
final class CanonicalSpellingCheck implements SpellingCheck {
  private static final Pattern BOOLEAN = Pattern.compile("true|false");
  private static final Pattern WHOLE = Pattern.compile("0|-?[1-9]\\d*");
  private static final Pattern FLOATING = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d*[1-9])?");
  private static final Pattern DECIMAL = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?");

  private final Pattern own;
  private final boolean isBoolean;

  /** Whether the schema says that it is a number, with or without quotes. */
  private final boolean isNumber;

  CanonicalSpellingCheck(ColumnType type, @Nullable ColumnType source) {
    this.isBoolean = type == Simple.BOOLEAN;
    this.isNumber = source != null && source.isNumber();
    if (isBoolean) {
      this.own = BOOLEAN;
    } else if (type == Simple.INT || type == Simple.LONG) {
      this.own = WHOLE;
    } else {
      this.own = type instanceof ColumnType.Decimal ? DECIMAL : FLOATING;
    }
  }

  @Override
  public boolean passes(TypedValue value) {
    JsonToken token = value.token();
    return token == JsonToken.VALUE_STRING ? isNumber : !isBoolean || token.isBoolean();
  }

  @Override
  public void check(char[] text, int start, int end, boolean isQuoted) throws BadValueException {
    boolean isOwn =
        isQuoted
            ? isNumber || own.matcher(CharBuffer.wrap(text, start, end - start)).matches()
            : !isBoolean || text[start] == 't' || text[start] == 'f';
    if (!isOwn) {
      throw new BadValueException(
          "the column holds %s, and this value would not stay the same as one"
              .formatted(isBoolean ? "booleans" : "numbers"));
    }
  }
}
