package io.tidewater.cli.scan;

import io.tidewater.cli.scan.ConditionTokens.Kind;
import io.tidewater.cli.scan.ConditionTokens.Token;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Base64;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Reads the values of a {@link Condition}, which are spelt as {@code scan} prints them. */
final class ConditionValues {
  private ConditionValues() {}

  /** In the form that Iceberg's expressions take for this column. */
  static Object of(Token token, String column, Type type) {
    boolean isTruth = token.kind() == Kind.WORD && token.text().matches("(?i)true|false");
    if (token.kind() != Kind.TEXT && token.kind() != Kind.NUMBER && !isTruth) {
      throw ConditionTokens.expected(
          "a value (text goes in single quotes, and a null is found by `is null`)", token);
    }
    try {
      return convert(token.text(), type);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw ConditionTokens.fault(
          "%s is not a value of column %s, which is a %s"
              .formatted(ConditionTokens.quoted(token.text()), column, type));
    }
  }

  private static Object convert(String text, Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> {
        if (!text.matches("(?i)true|false")) {
          throw new IllegalArgumentException(text);
        }
        yield Boolean.valueOf(text);
      }
      case INTEGER, LONG -> number(text).longValueExact();
      case FLOAT -> number(text).floatValue();
      case DOUBLE -> number(text).doubleValue();
      case DECIMAL ->
          number(text).setScale(((Types.DecimalType) type).scale(), RoundingMode.UNNECESSARY);
      case STRING -> text;
      case BINARY, FIXED -> checked(ByteBuffer.wrap(Base64.getDecoder().decode(text)), type);
      case TIMESTAMP -> time(text, ((Types.TimestampType) type).shouldAdjustToUTC(), type);
      case TIMESTAMP_NANO -> time(text, ((Types.TimestampNanoType) type).shouldAdjustToUTC(), type);
      default -> checked(text, type);
    };
  }

  private static BigDecimal number(String text) {
    if (!text.matches("[-+]?[\\d.]{1,121}([eE][-+]?\\d{1,3})?")) {
      throw new IllegalArgumentException(text);
    }
    return new BigDecimal(text);
  }

  /** A date is its midnight, and a time without a zone is in UTC. */
  private static String time(String text, boolean hasZone, Type type) {
    String full = text.contains(":") ? text.replace(' ', 'T') : LocalDate.parse(text) + "T00:00";
    return checked(hasZone && !full.matches(".*T.*[-+Z].*") ? full + "Z" : full, type);
  }

  private static <T> T checked(T value, Type type) {
    if (Expressions.lit(value).to(type) == null) {
      throw new IllegalArgumentException(type.toString());
    }
    return value;
  }
}
