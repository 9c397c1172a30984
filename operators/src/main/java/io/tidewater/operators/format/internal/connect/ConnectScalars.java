package io.tidewater.operators.format.internal.connect;

import com.fasterxml.jackson.core.JsonParser.NumberType;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.connect.ConnectSchema.Scalar;
import io.tidewater.operators.format.internal.connect.LogicalType.FromLong;
import io.tidewater.operators.format.internal.connect.LogicalType.FromString;
import io.tidewater.operators.format.internal.connect.LogicalType.Unscaled;
import io.tidewater.operators.format.internal.values.JsonCursor;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.TypedValue.BooleanValue;
import io.tidewater.operators.format.internal.values.TypedValue.DecimalValue;
import io.tidewater.operators.format.internal.values.TypedValue.Literal;
import io.tidewater.operators.format.internal.values.TypedValue.LongValue;
import java.io.IOException;
import java.util.Base64;
import java.util.Set;

/** Checks a scalar against its schema, and gives its typed value. A fraction keeps its digits. */
public final class ConnectScalars {
  private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

  private ConnectScalars() {}

  /** Reads the current token, which may be a map's key. */
  static TypedValue read(Scalar schema, JsonCursor in) throws IOException, BadValueException {
    if (schema.logical() instanceof Unscaled decimal) {
      return in.token().isNumeric()
          ? new Literal(in.token(), in.text())
          : decimal.value(unscaled(in));
    }
    requirePhysical(schema, in);
    if (schema.logical() instanceof FromLong number) {
      if (!in.isAt(JsonToken.VALUE_NUMBER_INT) || in.wholeNumberType() == NumberType.BIG_INTEGER) {
        throw new BadValueException("the number is not of its schema's type " + schema.stored());
      }
      return number.value().apply(in.longValue());
    }
    if (schema.logical() instanceof FromString string) {
      return Literal.string(string.text().apply(in.text()));
    }
    return switch (in.token()) {
      case VALUE_TRUE, VALUE_FALSE -> new BooleanValue(in.isAt(JsonToken.VALUE_TRUE));
      case VALUE_NUMBER_INT -> wholeNumber(in);
      case VALUE_NUMBER_FLOAT -> new Literal(in.token(), in.text());
      default -> Literal.string(in.text());
    };
  }

  /** The same for a type that another kind of schema has described. */
  public static TypedValue read(
      String stored, ColumnType physical, LogicalType logical, JsonCursor in)
      throws IOException, BadValueException {
    return read(new Scalar(stored, physical, logical), in);
  }

  public static TypedValue variableScale(JsonCursor in) throws IOException, BadValueException {
    if (!in.isAt(JsonToken.START_OBJECT)) {
      throw PayloadParser.expected("a decimal's scale and value", in);
    }
    Integer scale = null;
    byte[] value = null;
    for (String name = in.nextName(); name != null; name = in.nextName()) {
      boolean isInt =
          in.next() == JsonToken.VALUE_NUMBER_INT && in.wholeNumberType() == NumberType.INT;
      if (name.equals("scale") && scale == null && isInt) {
        scale = (int) in.longValue();
      } else if (name.equals("value") && value == null) {
        value = unscaled(in);
      } else {
        throw notScaleAndValue();
      }
    }
    if (scale == null || value == null) {
      throw notScaleAndValue();
    }
    return DecimalValue.withOwnScale(value, scale);
  }

  /** A long cannot hold every whole number of JSON, nor the sign of -0. */
  private static TypedValue wholeNumber(JsonCursor in) throws IOException {
    boolean isLong =
        in.wholeNumberType() != NumberType.BIG_INTEGER
            && (in.longValue() != 0 || in.textLength() == 1);
    return isLong ? new LongValue(in.longValue()) : new Literal(in.token(), in.text());
  }

  private static BadValueException notScaleAndValue() {
    return new BadValueException("a decimal must have one whole scale, one value and no more");
  }

  private static byte[] unscaled(JsonCursor in) throws IOException, BadValueException {
    if (!in.isAt(JsonToken.VALUE_STRING)) {
      throw PayloadParser.expected("a decimal", in);
    }
    // Connect always pads. Without this check, more digits in quotes would pass for base64.
    if (in.textLength() % 4 != 0) {
      throw notBase64();
    }
    try {
      return Base64.getDecoder().decode(in.text());
    } catch (IllegalArgumentException e) {
      throw notBase64();
    }
  }

  private static BadValueException notBase64() {
    return new BadValueException("a decimal in a string must be base64");
  }

  private static void requirePhysical(Scalar schema, JsonCursor in)
      throws IOException, BadValueException {
    ColumnType type = schema.physical();
    boolean isFloating = type == Simple.FLOAT || type == Simple.DOUBLE;
    boolean matches =
        switch (in.token()) {
          case VALUE_TRUE, VALUE_FALSE -> type == Simple.BOOLEAN;
          case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
              isFloating || type == Simple.INT || type == Simple.LONG;
          case VALUE_STRING, FIELD_NAME ->
              type == Simple.STRING
                  || type == Simple.BINARY
                  || (isFloating && NOT_FINITE.contains(in.text()));
          default -> false;
        };
    if (!matches) {
      throw PayloadParser.expected("its schema's type " + schema.stored(), in);
    }
  }
}
