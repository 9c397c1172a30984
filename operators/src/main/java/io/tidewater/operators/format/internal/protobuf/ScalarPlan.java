package io.tidewater.operators.format.internal.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.connect.LogicalType;
import io.tidewater.operators.format.internal.connect.LogicalTypes;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.TypedValue.BooleanValue;
import io.tidewater.operators.format.internal.values.TypedValue.BytesValue;
import io.tidewater.operators.format.internal.values.TypedValue.DecimalValue;
import io.tidewater.operators.format.internal.values.TypedValue.DoubleValue;
import io.tidewater.operators.format.internal.values.TypedValue.Literal;
import io.tidewater.operators.format.internal.values.TypedValue.LongValue;
import io.tidewater.operators.format.internal.values.TypedValue.StringValue;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;

/**
 * How to read the values of a type that holds no others.
 *
 * @param zero what a field without presence has if the record leaves it out
 */
record ScalarPlan(ColumnType type, TypedValue zero, Reader reader) {
  private static final ColumnType UNSIGNED_64 = new ColumnType.Decimal(20, 0);
  private static final TypedValue ZERO = new LongValue(0);
  private static final TypedValue FALSE = new BooleanValue(false);
  private static final TypedValue TRUE = new BooleanValue(true);

  /** Reads one value. */
  interface Reader {
    TypedValue read(WireInput in) throws IOException, BadValueException;
  }

  /** Takes what Kafka Connect's metadata says of the field. */
  static ScalarPlan of(FieldDescriptor field, Map<String, String> parameters)
      throws BadValueException {
    ScalarPlan stored = stored(field);
    LogicalType logical = LogicalTypes.of(parameters.get("connect.name"), parameters, stored.type);
    if (logical instanceof LogicalType.FromLong number) {
      return stored.converted(
          logical.type(), value -> number.value().apply(((LongValue) value).value()));
    } else if (logical instanceof LogicalType.FromString string) {
      return stored.converted(
          logical.type(), value -> Literal.string(string.text().apply(value.text())));
    } else if (logical instanceof LogicalType.Unscaled decimal) {
      return stored.converted(
          logical.type(), value -> decimal(((BytesValue) value).bytes(), decimal.scale()));
    }
    return new ScalarPlan(logical.type(), stored.zero, stored.reader);
  }

  /** From big-endian, two's-complement digits. Protobuf's zero for them is no bytes. */
  static TypedValue decimal(byte[] unscaled, int scale) throws BadValueException {
    return DecimalValue.of(unscaled.length == 0 ? new byte[1] : unscaled, scale);
  }

  private static ScalarPlan stored(FieldDescriptor field) {
    return switch (field.getType()) {
      case INT32 -> new ScalarPlan(Simple.INT, ZERO, in -> new LongValue(in.int32()));
      case SINT32 -> new ScalarPlan(Simple.INT, ZERO, in -> new LongValue(in.sint32()));
      case SFIXED32 ->
          new ScalarPlan(Simple.INT, ZERO, in -> new LongValue(in.coded.readSFixed32()));
      case UINT32 -> new ScalarPlan(Simple.LONG, ZERO, in -> new LongValue(in.uint32()));
      case FIXED32 ->
          new ScalarPlan(
              Simple.LONG,
              ZERO,
              in -> new LongValue(Integer.toUnsignedLong(in.coded.readFixed32())));
      case INT64 -> new ScalarPlan(Simple.LONG, ZERO, in -> new LongValue(in.int64()));
      case SINT64 ->
          new ScalarPlan(
              Simple.LONG, ZERO, in -> new LongValue(CodedInputStream.decodeZigZag64(in.int64())));
      case SFIXED64 ->
          new ScalarPlan(Simple.LONG, ZERO, in -> new LongValue(in.coded.readSFixed64()));
      case UINT64 -> new ScalarPlan(UNSIGNED_64, ZERO, in -> unsigned(in.int64()));
      case FIXED64 -> new ScalarPlan(UNSIGNED_64, ZERO, in -> unsigned(in.coded.readFixed64()));
      case FLOAT ->
          new ScalarPlan(
              Simple.FLOAT, new DoubleValue(0), in -> new DoubleValue(in.coded.readFloat()));
      case DOUBLE ->
          new ScalarPlan(
              Simple.DOUBLE, new DoubleValue(0), in -> new DoubleValue(in.coded.readDouble()));
      case BOOL -> new ScalarPlan(Simple.BOOLEAN, FALSE, in -> in.bool() ? TRUE : FALSE);
      case STRING -> new ScalarPlan(Simple.STRING, text(""), in -> new StringValue(in.utf8()));
      case BYTES ->
          new ScalarPlan(
              Simple.BINARY,
              new BytesValue(new byte[0]),
              in -> new BytesValue(in.coded.readByteArray()));
      case ENUM -> symbols(field.getEnumType());
      case MESSAGE, GROUP -> throw new IllegalArgumentException(field.getFullName());
    };
  }

  static TypedValue unsigned(long bits) {
    return bits >= 0
        ? new LongValue(bits)
        : new DecimalValue(new BigDecimal(Long.toUnsignedString(bits)), false);
  }

  static TypedValue text(String text) {
    return new StringValue(text.getBytes(UTF_8));
  }

  /** A number that the enum lacks is spelt in digits, as no name can be. */
  private static ScalarPlan symbols(EnumDescriptor type) {
    Map<Integer, TypedValue> symbols = new HashMap<>();
    type.getValues()
        .forEach(value -> symbols.putIfAbsent(value.getNumber(), text(value.getName())));
    return new ScalarPlan(
        Simple.STRING,
        text(type.getValues().get(0).getName()),
        in -> {
          int number = in.int32();
          TypedValue symbol = symbols.get(number);
          return symbol != null ? symbol : text(Integer.toString(number));
        });
  }

  private interface Conversion {
    TypedValue apply(TypedValue stored) throws BadValueException;
  }

  private ScalarPlan converted(ColumnType newType, Conversion conversion) throws BadValueException {
    return new ScalarPlan(newType, conversion.apply(zero), in -> conversion.apply(reader.read(in)));
  }
}
