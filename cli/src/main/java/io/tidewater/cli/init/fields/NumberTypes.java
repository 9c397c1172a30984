package io.tidewater.cli.init.fields;

import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.regex.Pattern;

/** Chooses a type that loses no digit of a field's numbers. */
final class NumberTypes {
  // As JSON has it, so that 007 and +47 stay text. A longer exponent fits no type.
  static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9]\\d{0,400})(\\.\\d{1,400})?([eE][-+]?\\d{1,3})?");

  private static final int MAX_PRECISION = 38;
  private static final int MONEY_PRECISION = 18;
  private static final int MAX_MONEY_SCALE = 4;
  private static final int DOUBLE_DIGITS = 17;

  private NumberTypes() {}

  static TypeGuess guess(FieldNameWords name, List<SampleNode> values, List<String> texts) {
    List<BigDecimal> numbers = texts.stream().map(BigDecimal::new).toList();
    boolean plain = texts.stream().noneMatch(text -> text.contains("e") || text.contains("E"));
    int scale = Math.max(0, numbers.stream().mapToInt(BigDecimal::scale).max().orElse(0));
    int whole = numbers.stream().mapToInt(each -> each.precision() - each.scale()).max().orElse(0);
    boolean integers = plain && scale == 0;
    // Some writers print 12.0 for 12, and a double can neither key nor be trusted to order.
    boolean counts = name.isId() || name.isRevision();
    if ((integers || counts) && ScalarTypes.allFit(Simple.LONG, texts)) {
      return TypeGuess.of(Simple.LONG, "", values);
    }
    boolean fitsDecimal = Math.max(whole, 0) + scale <= MAX_PRECISION;
    if (plain && scale > 0 && scale <= MAX_MONEY_SCALE && whole + scale < MONEY_PRECISION - 1) {
      if (hasFixedScale(texts, numbers, scale)) {
        return TypeGuess.of(
            new Decimal(MONEY_PRECISION, scale),
            "always " + scale + " digits after the point; more would be a dead letter",
            values);
      }
      if (name.isMoney()) {
        return TypeGuess.of(
            new Decimal(MONEY_PRECISION, Math.max(2, scale)),
            "named like money; more digits after the point would be a dead letter",
            values);
      }
    }
    if (!integers && numbers.stream().allMatch(NumberTypes::fitsDouble)) {
      return TypeGuess.of(Simple.DOUBLE, "", values);
    }
    String why = "more digits than a " + (integers ? "long" : "double") + " holds";
    return fitsDecimal
        ? TypeGuess.of(new Decimal(MAX_PRECISION, scale), why, values)
        : TypeGuess.of(Simple.STRING, "more digits than any type of number holds", values);
  }

  // A double is never printed as 1.50, nor many times with just two digits.
  private static boolean hasFixedScale(List<String> texts, List<BigDecimal> numbers, int scale) {
    return scale >= 2
        && numbers.stream().allMatch(number -> number.scale() == scale)
        && (texts.stream().anyMatch(text -> text.endsWith("0"))
            || (scale == 2 && texts.stream().distinct().count() > 2));
  }

  /** Whether the nearest double, printed with as many digits, is this number again. */
  private static boolean fitsDouble(BigDecimal number) {
    double nearest = number.doubleValue();
    int digits = number.stripTrailingZeros().precision();
    return Double.isFinite(nearest)
        && (BigDecimal.valueOf(nearest).compareTo(number) == 0
            || (digits <= DOUBLE_DIGITS
                && new BigDecimal(nearest).round(new MathContext(digits)).compareTo(number) == 0));
  }
}
