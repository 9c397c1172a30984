package io.tidewater.operators.format.internal.rows;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.values.TypedValue;
import org.jspecify.annotations.Nullable;

/** Refuses text that a type's parser would read, but as another value than was meant. */
interface SpellingCheck {
  /** Looks at a value before it is parsed. */
  void check(char[] text, int start, int end, boolean isQuoted) throws BadValueException;

  /**
   * Whether {@link #check} would pass a typed value and learn nothing, so it need not be spelled.
   */
  default boolean passes(TypedValue value) {
    return false;
  }

  /** Null if the parser can be trusted with every value. */
  static @Nullable SpellingCheck of(ColumnType type, ColumnOptions options, Tolerance tolerance) {
    if (tolerance.isInferred()
        && tolerance.input() != Tolerance.Input.TEXT
        && (type == Simple.BOOLEAN || type.isNumber())) {
      return new CanonicalSpellingCheck(type, tolerance.source());
    }
    if (options.format() != null) {
      return null;
    }
    if (type instanceof ColumnType.Decimal && Tolerance.isBytes(tolerance.source())) {
      return (text, start, end, isQuoted) -> {
        throw new BadValueException(
            "the record's schema calls it bytes; if they are a decimal of this scale, set format: base64");
      };
    }
    if (tolerance.input() != Tolerance.Input.CONNECT) {
      return null;
    }
    if (type.isNumber()) {
      return new Base64DigitsCheck(type);
    }
    return options.unit() == null && type.isTimestamp() ? new SteadyUnitCheck() : null;
  }
}
