package io.tidewater.sinks.variant;

import java.math.BigDecimal;
import java.util.Map;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.io.JsonStringEncoder;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.io.NumberOutput;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantArray;
import org.apache.iceberg.variants.VariantPrimitive;

/**
 * Spells a variant so that equal values have equal text. Their bytes need not be equal: those
 * follow the order of a record's fields, and an engine that shreds a column may widen its numbers.
 */
public final class CanonicalVariant {
  private final StringBuilder text = new StringBuilder();

  private CanonicalVariant() {}

  /** Much like JSON, with fields in the order of their names and numbers without trailing zeros. */
  public static String text(Variant variant) {
    CanonicalVariant spelling = new CanonicalVariant();
    spelling.add(variant);
    return spelling.text.toString();
  }

  private void add(Variant variant) {
    switch (variant.value().type()) {
      case OBJECT -> addObject(variant);
      case ARRAY -> addArray(variant);
      case STRING -> addString((String) variant.value().asPrimitive().get());
      case NULL, BOOLEAN_TRUE, BOOLEAN_FALSE -> text.append(variant.value().asPrimitive().get());
      case INT8, INT16, INT32, INT64, DECIMAL4, DECIMAL8, DECIMAL16, FLOAT, DOUBLE ->
          text.append(number((Number) variant.value().asPrimitive().get()));
      default -> text.append(VariantPrimitive.asString(variant.value().asPrimitive()));
    }
  }

  private void addObject(Variant object) {
    String separator = "";
    text.append('{');
    for (Map.Entry<String, Variant> field : VariantValues.fieldsOf(object).entrySet()) {
      text.append(separator);
      addString(field.getKey());
      text.append(':');
      add(field.getValue());
      separator = ",";
    }
    text.append('}');
  }

  private void addArray(Variant array) {
    VariantArray elements = array.value().asArray();
    text.append('[');
    for (int i = 0; i < elements.numElements(); i++) {
      text.append(i == 0 ? "" : ",");
      add(Variant.of(array.metadata(), elements.get(i)));
    }
    text.append(']');
  }

  private void addString(String value) {
    text.append('"');
    JsonStringEncoder.getInstance().quoteAsString(value, text);
    text.append('"');
  }

  private static String number(Number number) {
    if (!Double.isFinite(number.doubleValue())) {
      return number.toString();
    }
    String digits =
        number instanceof Double wide
            ? NumberOutput.toString(wide.doubleValue(), true)
            : number instanceof Float narrow
                ? NumberOutput.toString(narrow.floatValue(), true)
                : number.toString();
    return new BigDecimal(digits).stripTrailingZeros().toPlainString();
  }
}
