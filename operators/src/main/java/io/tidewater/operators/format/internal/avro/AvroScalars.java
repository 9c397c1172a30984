package io.tidewater.operators.format.internal.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.format.internal.avro.CompiledSchema.Copier;
import io.tidewater.operators.format.internal.connect.LogicalType;
import io.tidewater.operators.format.internal.connect.LogicalType.FromLong;
import io.tidewater.operators.format.internal.connect.LogicalType.FromString;
import io.tidewater.operators.format.internal.connect.LogicalType.Plain;
import io.tidewater.operators.format.internal.connect.LogicalType.Unscaled;
import io.tidewater.operators.format.internal.connect.LogicalTypes;
import io.tidewater.operators.format.internal.values.TypedValue.BooleanValue;
import io.tidewater.operators.format.internal.values.TypedValue.BytesValue;
import io.tidewater.operators.format.internal.values.TypedValue.DecimalValue;
import io.tidewater.operators.format.internal.values.TypedValue.DoubleValue;
import io.tidewater.operators.format.internal.values.TypedValue.Literal;
import io.tidewater.operators.format.internal.values.TypedValue.LongValue;
import io.tidewater.operators.format.internal.values.TypedValue.StringValue;
import io.tidewater.operators.format.internal.values.TypedValue.UuidValue;
import io.tidewater.operators.format.internal.values.ValueWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Compiles the Avro types that hold no others, with their logical types. */
final class AvroScalars {
  private static final int UUID_BYTES = 16;
  private static final int DURATION_BYTES = 12;
  private static final Struct DURATION =
      new Struct(
          List.of(
              new Field("months", Simple.LONG),
              new Field("days", Simple.LONG),
              new Field("milliseconds", Simple.LONG)));

  private AvroScalars() {}

  static CompiledSchema of(Schema schema) throws BadValueException {
    String name = String.valueOf(schema.getProp("logicalType"));
    int size = schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : -1;
    if (name.equals("uuid") && size == UUID_BYTES) {
      return new CompiledSchema(Simple.UUID, AvroScalars::copyUuid);
    }
    if (name.equals("duration") && size == DURATION_BYTES) {
      return new CompiledSchema(DURATION, AvroScalars::copyDuration);
    }
    if (name.equals("big-decimal") && schema.getType() == Schema.Type.BYTES) {
      return new CompiledSchema(Simple.STRING, AvroScalars::copyBigDecimal);
    }
    CompiledSchema stored = stored(schema);
    if (schema.getType() == Schema.Type.ENUM || schema.getType() == Schema.Type.NULL) {
      return stored;
    }
    LogicalType logical = ofConnect(schema, stored.type());
    if (logical.equals(new Plain(stored.type()))) {
      LogicalType standard = ofAvro(name, schema);
      logical = standard == null ? logical : standard;
    }
    return new CompiledSchema(logical.type(), converted(logical, size, stored.copier()));
  }

  private static CompiledSchema stored(Schema schema) {
    return switch (schema.getType()) {
      case NULL -> new CompiledSchema(Simple.STRING, (in, out) -> out.nullValue());
      case BOOLEAN ->
          new CompiledSchema(
              Simple.BOOLEAN, (in, out) -> out.value(new BooleanValue(in.readBoolean())));
      case INT ->
          new CompiledSchema(Simple.INT, (in, out) -> out.value(new LongValue(in.readInt())));
      case LONG ->
          new CompiledSchema(Simple.LONG, (in, out) -> out.value(new LongValue(in.readLong())));
      case FLOAT ->
          new CompiledSchema(Simple.FLOAT, (in, out) -> out.value(new DoubleValue(in.readFloat())));
      case DOUBLE ->
          new CompiledSchema(
              Simple.DOUBLE, (in, out) -> out.value(new DoubleValue(in.readDouble())));
      case STRING ->
          new CompiledSchema(Simple.STRING, (in, out) -> out.value(new StringValue(in.readUtf8())));
      case BYTES ->
          new CompiledSchema(Simple.BINARY, (in, out) -> out.value(new BytesValue(in.readBytes())));
      case FIXED -> fixed(schema.getFixedSize());
      case ENUM -> symbols(schema.getEnumSymbols());
      case RECORD, ARRAY, MAP, UNION -> throw new IllegalArgumentException(schema.getName());
    };
  }

  // Parquet has no fixed type of length 0.
  private static CompiledSchema fixed(int size) {
    return new CompiledSchema(
        size == 0 ? Simple.BINARY : new Fixed(size),
        (in, out) -> out.value(new BytesValue(in.readFixed(size))));
  }

  private static CompiledSchema symbols(List<String> names) {
    List<StringValue> symbols =
        names.stream().map(name -> new StringValue(name.getBytes(UTF_8))).toList();
    return new CompiledSchema(
        Simple.STRING,
        (in, out) -> out.value(symbols.get(in.readChoice(symbols.size(), "enum symbol"))));
  }

  private static LogicalType ofConnect(Schema schema, ColumnType stored) throws BadValueException {
    Map<String, String> parameters = new HashMap<>();
    if (schema.getObjectProp("connect.parameters") instanceof Map<?, ?> given) {
      given.forEach((key, value) -> parameters.put(String.valueOf(key), String.valueOf(value)));
    }
    if (schema.getObjectProp("scale") instanceof Integer scale) {
      parameters.putIfAbsent("scale", scale.toString());
    }
    if (schema.getObjectProp("precision") instanceof Integer precision) {
      parameters.putIfAbsent("connect.decimal.precision", precision.toString());
    }
    return LogicalTypes.of(schema.getProp("connect.name"), parameters, stored);
  }

  /** Avro's specification has readers ignore a logical type that is unknown or misplaced. */
  private static @Nullable LogicalType ofAvro(String name, Schema schema) throws BadValueException {
    return switch (name + " on " + schema.getType().getName()) {
      case "decimal on bytes", "decimal on fixed" ->
          LogicalTypes.decimal(number(schema, "precision"), number(schema, "scale"));
      case "uuid on string" -> new Plain(Simple.UUID);
      case "date on int" -> LogicalTypes.date();
      case "time-millis on int" -> LogicalTypes.time(MILLISECONDS);
      case "time-micros on long" -> LogicalTypes.time(MICROSECONDS);
      case "timestamp-millis on long" -> LogicalTypes.timestamp(MILLISECONDS, true);
      case "timestamp-micros on long" -> LogicalTypes.timestamp(MICROSECONDS, true);
      case "timestamp-nanos on long" -> LogicalTypes.timestamp(NANOSECONDS, true);
      case "local-timestamp-millis on long" -> LogicalTypes.timestamp(MILLISECONDS, false);
      case "local-timestamp-micros on long" -> LogicalTypes.timestamp(MICROSECONDS, false);
      case "local-timestamp-nanos on long" -> LogicalTypes.timestamp(NANOSECONDS, false);
      default -> null;
    };
  }

  private static int number(Schema decimal, String property) throws BadValueException {
    Object value = decimal.getObjectProp(property);
    try {
      return value == null ? 0 : Integer.parseInt(value.toString());
    } catch (NumberFormatException e) {
      throw new BadValueException("a decimal's " + property + " is not given as a whole number");
    }
  }

  private static Copier converted(LogicalType logical, int fixedSize, Copier stored) {
    if (logical instanceof FromLong number) {
      // An int is encoded as a long is.
      return (in, out) -> out.value(number.value().apply(in.readLong()));
    }
    if (logical instanceof FromString string) {
      return (in, out) ->
          out.value(Literal.string(string.text().apply(new String(in.readUtf8(), UTF_8))));
    }
    if (logical instanceof Unscaled decimal) {
      return (in, out) ->
          out.value(decimal.value(fixedSize < 0 ? in.readBytes() : in.readFixed(fixedSize)));
    }
    return stored;
  }

  private static void copyUuid(AvroDatum in, ValueWriter out)
      throws IOException, BadValueException {
    ByteBuffer bytes = ByteBuffer.wrap(in.readFixed(UUID_BYTES));
    out.value(new UuidValue(new UUID(bytes.getLong(), bytes.getLong())));
  }

  private static void copyDuration(AvroDatum in, ValueWriter out)
      throws IOException, BadValueException {
    ByteBuffer bytes = ByteBuffer.wrap(in.readFixed(DURATION_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
    out.startObject();
    for (Field part : DURATION.fields()) {
      out.name(part.name());
      out.value(new LongValue(Integer.toUnsignedLong(bytes.getInt())));
    }
    out.endObject();
  }

  private static void copyBigDecimal(AvroDatum in, ValueWriter out)
      throws IOException, BadValueException {
    AvroDatum decimal = in.readEnclosed();
    out.value(DecimalValue.withOwnScale(decimal.readBytes(), decimal.readInt()));
    decimal.requireEnd();
  }
}
