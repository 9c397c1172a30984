package io.tidewater.operators.format.internal.connect;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonParser.NumberType;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.connect.ConnectSchema.Scalar;
import io.tidewater.operators.format.internal.connect.LogicalType.FromLong;
import io.tidewater.operators.format.internal.connect.LogicalType.FromString;
import io.tidewater.operators.format.internal.connect.LogicalType.Plain;
import io.tidewater.operators.format.internal.connect.LogicalType.Unscaled;
import io.tidewater.operators.format.internal.values.LogicalText;
import io.tidewater.operators.format.internal.values.StrictJson;
import java.io.IOException;
import java.util.Base64;
import java.util.Set;

/** Checks single values against their schema and respells them. Numbers keep their digits. */
final class ConnectScalars {
  private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

  private ConnectScalars() {}

  static void copy(Scalar schema, JsonParser in, JsonGenerator out)
      throws IOException, BadValueException {
    if (schema.logical() instanceof Plain) {
      requirePhysical(schema, in);
      copyToken(in, out);
    } else if (schema.logical() instanceof Unscaled) {
      out.writeNumber(text(schema, in));
    } else {
      out.writeString(text(schema, in));
    }
  }

  static void copyToken(JsonParser in, JsonGenerator out) throws IOException {
    if (in.currentToken().isNumeric()) {
      out.writeNumber(in.getTextCharacters(), in.getTextOffset(), in.getTextLength());
    } else {
      out.copyCurrentEvent(in);
    }
  }

  static String text(Scalar schema, JsonParser in) throws IOException, BadValueException {
    if (schema.logical() instanceof Unscaled decimal) {
      return in.currentToken().isNumeric() ? in.getText() : decimal.text(unscaled(in));
    }
    requirePhysical(schema, in);
    if (schema.logical() instanceof FromLong number) {
      if (!in.hasToken(JsonToken.VALUE_NUMBER_INT)
          || in.getNumberType() == NumberType.BIG_INTEGER) {
        throw new BadValueException("the number is not of its schema's type " + schema.stored());
      }
      return number.text().apply(in.getLongValue());
    }
    return schema.logical() instanceof FromString string
        ? string.text().apply(in.getText())
        : in.getText();
  }

  static String variableScale(JsonParser in) throws IOException, BadValueException {
    if (!in.hasToken(JsonToken.START_OBJECT)) {
      throw StrictJson.expected("a decimal's scale and value", in);
    }
    Integer scale = null;
    byte[] value = null;
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      boolean isInt =
          in.nextToken() == JsonToken.VALUE_NUMBER_INT && in.getNumberType() == NumberType.INT;
      if (name.equals("scale") && scale == null && isInt) {
        scale = in.getIntValue();
      } else if (name.equals("value") && value == null) {
        value = unscaled(in);
      } else {
        throw notScaleAndValue();
      }
    }
    if (scale == null || value == null) {
      throw notScaleAndValue();
    }
    return LogicalText.decimal(value, scale);
  }

  private static BadValueException notScaleAndValue() {
    return new BadValueException("a decimal must have one whole scale, one value and no more");
  }

  private static byte[] unscaled(JsonParser in) throws IOException, BadValueException {
    if (!in.hasToken(JsonToken.VALUE_STRING)) {
      throw StrictJson.expected("a decimal", in);
    }
    // Connect always pads. Without this check, more digits in quotes would pass for base64.
    if (in.getTextLength() % 4 != 0) {
      throw notBase64();
    }
    try {
      return Base64.getDecoder().decode(in.getText());
    } catch (IllegalArgumentException e) {
      throw notBase64();
    }
  }

  private static BadValueException notBase64() {
    return new BadValueException("a decimal in a string must be base64");
  }

  private static void requirePhysical(Scalar schema, JsonParser in)
      throws IOException, BadValueException {
    ColumnType type = schema.physical();
    boolean isFloating = type == Simple.FLOAT || type == Simple.DOUBLE;
    boolean matches =
        switch (in.currentToken()) {
          case VALUE_TRUE, VALUE_FALSE -> type == Simple.BOOLEAN;
          case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
              isFloating || type == Simple.INT || type == Simple.LONG;
          case VALUE_STRING, FIELD_NAME ->
              type == Simple.STRING
                  || type == Simple.BINARY
                  || (isFloating && NOT_FINITE.contains(in.getText()));
          default -> false;
        };
    if (!matches) {
      throw StrictJson.expected("its schema's type " + schema.stored(), in);
    }
  }
}
