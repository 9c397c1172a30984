package io.tidewater.streams.internal.steps;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.api.common.typeutils.base.VariantSerializer;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.variant.Variant;
import org.jspecify.annotations.Nullable;

/** Turns what a user's function returns into a value that the sink is sure to store. */
final class FlinkValues {
  private static final Instant FIRST = Instant.parse("0000-01-01T00:00:00Z");
  private static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999999999Z");
  private static final Instant FIRST_NANOS = Instant.EPOCH.plusNanos(Long.MIN_VALUE);
  private static final Instant LAST_NANOS = Instant.EPOCH.plusNanos(Long.MAX_VALUE);

  private FlinkValues() {}

  /**
   * Converts a value.
   *
   * @throws BadValueException if the type cannot hold it, which is the record's fault
   * @throws IllegalArgumentException if it has the wrong class, which is the function's
   */
  static @Nullable Object of(@Nullable Object value, ColumnType type) throws BadValueException {
    if (value == null) {
      return null;
    }
    if (type instanceof Simple simple) {
      return ofSimple(value, simple);
    }
    if (type instanceof ColumnType.Decimal decimal) {
      return ofDecimal(as(BigDecimal.class, value), decimal);
    }
    if (type instanceof ColumnType.Fixed fixed) {
      byte[] bytes = as(byte[].class, value);
      if (bytes.length != fixed.length()) {
        throw new BadValueException("expected " + fixed.length() + " bytes");
      }
      return bytes.clone();
    }
    if (type instanceof ColumnType.ListOf list) {
      List<?> given = as(List.class, value);
      List<@Nullable Object> elements = new ArrayList<>();
      for (Object element : given) {
        elements.add(of(element, list.element()));
      }
      return new GenericArrayData(elements.toArray());
    }
    Map<?, ?> entries = as(Map.class, value);
    return type instanceof ColumnType.MapOf map
        ? ofMap(entries, map)
        : ofStruct(entries, (ColumnType.Struct) type);
  }

  private static @Nullable Object ofSimple(Object value, Simple type) throws BadValueException {
    return switch (type) {
      case BOOLEAN -> as(Boolean.class, value);
      case INT -> as(Integer.class, value);
      case LONG -> value instanceof Integer small ? Long.valueOf(small) : as(Long.class, value);
      case FLOAT -> as(Float.class, value);
      case DOUBLE -> as(Double.class, value);
      case STRING -> ofText(as(String.class, value));
      case VARIANT -> {
        Variant variant = as(Variant.class, value);
        yield variant.isNull() ? null : VariantSerializer.INSTANCE.copy(variant);
      }
      case BINARY -> as(byte[].class, value).clone();
      case TIME -> as(LocalTime.class, value).toNanoOfDay() / 1000;
      case DATE -> {
        LocalDate date = as(LocalDate.class, value);
        requireBetween(FIRST, date.atStartOfDay().toInstant(ZoneOffset.UTC), LAST);
        yield (int) date.toEpochDay();
      }
      case TIMESTAMP -> ofMicros(as(LocalDateTime.class, value).toInstant(ZoneOffset.UTC));
      case TIMESTAMPTZ -> ofMicros(as(Instant.class, value));
      case TIMESTAMP_NS -> ofNanos(as(LocalDateTime.class, value).toInstant(ZoneOffset.UTC));
      case TIMESTAMPTZ_NS -> ofNanos(as(Instant.class, value));
      case UUID -> {
        UUID id = as(UUID.class, value);
        yield ByteBuffer.allocate(16)
            .putLong(id.getMostSignificantBits())
            .putLong(id.getLeastSignificantBits())
            .array();
      }
    };
  }

  private static StringData ofText(String text) throws BadValueException {
    // Encoding would turn it into a question mark.
    if (text.codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE)) {
      throw new BadValueException("it has half of a surrogate pair");
    }
    return StringData.fromBytes(text.getBytes(UTF_8));
  }

  private static TimestampData ofMicros(Instant time) throws BadValueException {
    requireBetween(FIRST, time, LAST);
    return TimestampData.fromInstant(time.truncatedTo(ChronoUnit.MICROS));
  }

  private static TimestampData ofNanos(Instant time) throws BadValueException {
    requireBetween(FIRST_NANOS, time, LAST_NANOS);
    return TimestampData.fromInstant(time);
  }

  private static void requireBetween(Instant first, Instant time, Instant last)
      throws BadValueException {
    if (time.isBefore(first) || time.isAfter(last)) {
      throw new BadValueException("it is not between " + first + " and " + last);
    }
  }

  private static DecimalData ofDecimal(BigDecimal value, ColumnType.Decimal type)
      throws BadValueException {
    BigDecimal digits = value.stripTrailingZeros();
    long wholeDigits = digits.signum() == 0 ? 0 : (long) digits.precision() - digits.scale();
    if (digits.scale() > type.scale() || wholeDigits > type.precision() - type.scale()) {
      throw new BadValueException(
          "it has too many digits for a decimal(%s, %s)".formatted(type.precision(), type.scale()));
    }
    return DecimalData.fromBigDecimal(digits, type.precision(), type.scale());
  }

  private static GenericMapData ofMap(Map<?, ?> given, ColumnType.MapOf type)
      throws BadValueException {
    Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (Map.Entry<?, ?> entry : given.entrySet()) {
      Object key = of(entry.getKey(), type.key());
      if (key == null || entries.containsKey(key)) {
        throw new BadValueException("a key of the map is null, or is there twice");
      }
      entries.put(key, of(entry.getValue(), type.value()));
    }
    return new GenericMapData(entries);
  }

  private static GenericRowData ofStruct(Map<?, ?> given, ColumnType.Struct type)
      throws BadValueException {
    List<String> names = type.fields().stream().map(ColumnType.Field::name).toList();
    if (!names.containsAll(given.keySet())) {
      throw new IllegalArgumentException("It returned other fields than the struct's " + names);
    }
    GenericRowData row = new GenericRowData(names.size());
    for (int i = 0; i < names.size(); i++) {
      row.setField(i, of(given.get(names.get(i)), type.fields().get(i).type()));
    }
    return row;
  }

  private static <T> T as(Class<T> wanted, Object value) {
    if (!wanted.isInstance(value)) {
      throw new IllegalArgumentException(
          "It returned a %s, where the column takes a %s"
              .formatted(value.getClass().getSimpleName(), wanted.getSimpleName()));
    }
    return wanted.cast(value);
  }
}
