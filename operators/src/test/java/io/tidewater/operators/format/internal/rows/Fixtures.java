package io.tidewater.operators.format.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.json.JsonFormat;
import io.tidewater.watermarks.FutureGuard;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** Shapes and records for tests, and a plain rendering of what they decode to. */
final class Fixtures {
  static final Instant NOW = Instant.parse("2026-03-02T10:00:00Z");
  static final FutureGuard GUARD =
      new FutureGuard(Duration.ofHours(1), Clock.fixed(NOW, ZoneOffset.UTC));

  private Fixtures() {}

  /** A shape that asks nothing of a record. */
  static RowShape shape(UnknownFields unknown, Column... columns) {
    return new RowShape(
        List.of(columns), unknown, "_kafka_timestamp", List.of(), List.of(), Set.of(), null);
  }

  static Decoder decoder(RowShape shape) {
    return new JsonFormat(shape, GUARD).newDecoder();
  }

  static Column lifted(String name, ColumnType type, String... path) {
    return new Column(name, type, List.of(path));
  }

  /** A type from words such as {@code decimal 5 2}. */
  static ColumnType type(String type) {
    String[] words = type.split(" ", -1);
    return switch (words[0]) {
      case "decimal" ->
          new ColumnType.Decimal(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
      case "fixed" -> new ColumnType.Fixed(Integer.parseInt(words[1]));
      default -> ColumnType.Simple.valueOf(type.toUpperCase(Locale.ROOT));
    };
  }

  /** Options from text such as {@code unit=days;allowed=1,2}. */
  static ColumnOptions options(String text) {
    Map<String, String> set = new HashMap<>();
    for (String option : text.split(";", -1)) {
      String[] parts = option.split("=", 2);
      set.put(parts[0], parts[parts.length - 1]);
    }
    String unit = set.get("unit");
    String zone = set.get("zone");
    String allowed = set.get("allowed");
    return new ColumnOptions(
        set.get("format"),
        unit == null ? null : ColumnOptions.Unit.valueOf(unit.toUpperCase(Locale.ROOT)),
        zone == null ? null : ZoneId.of(zone),
        set.get("min"),
        set.get("max"),
        allowed == null ? List.of() : List.of(allowed.split(",", -1)),
        set.containsKey("tokenized"));
  }

  static Struct struct(Field... fields) {
    return new Struct(List.of(fields));
  }

  static KafkaRecord record(byte @Nullable [] key, byte @Nullable [] value) {
    return new KafkaRecord("orders", 3, 42, 1, NOW.toEpochMilli(), key, value);
  }

  static KafkaRecord record(String value) {
    return record(null, json(value));
  }

  /** The bytes of JSON that is written with single quotes. */
  static byte @Nullable [] json(@Nullable String text) {
    return text == null ? null : text.replace('\'', '"').getBytes(UTF_8);
  }

  static GenericRowData row(Decoded decoded) {
    assertThat(decoded).isInstanceOf(Decoded.Row.class);
    return (GenericRowData) ((Decoded.Row) decoded).row();
  }

  static String reason(Decoded decoded) {
    assertThat(decoded).isInstanceOf(Decoded.Dead.class);
    return ((Decoded.Dead) decoded).reason();
  }

  /** The columns before Kafka's, with single quotes for double ones. */
  static String columns(Decoded decoded) {
    GenericRowData row = row(decoded);
    return join(row.getArity() - 5, row::getField).replace('"', '\'');
  }

  static String show(@Nullable Object value) {
    if (value instanceof GenericRowData row) {
      return "(" + join(row.getArity(), row::getField) + ")";
    }
    if (value instanceof GenericArrayData array) {
      return "[" + join(array.size(), i -> array.toObjectArray()[i]) + "]";
    }
    if (value instanceof GenericMapData map) {
      Object[] keys = ((GenericArrayData) map.keyArray()).toObjectArray();
      return "{" + join(keys.length, i -> show(keys[i]) + "=" + show(map.get(keys[i]))) + "}";
    }
    if (value instanceof TimestampData time) {
      return time.toInstant().toString();
    }
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
  }

  private static String join(int count, IntFunction<Object> values) {
    return IntStream.range(0, count)
        .mapToObj(i -> show(values.apply(i)))
        .collect(Collectors.joining(" "));
  }
}
