package io.tidewater.sinks;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.internal.index.KeyEncoder;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every primitive type as a key, a version and a partition value. */
@Tag("slow")
class KeyTypesTest {

  /** Values of a type, from the lowest to the highest. */
  record Ascending(Type type, List<?> values) {
    @Override
    public String toString() {
      return type.toString();
    }
  }

  static Stream<Ascending> keyTypes() {
    return Stream.of(
        of(Types.BooleanType.get(), false, true),
        of(
            Types.IntegerType.get(),
            Integer.MIN_VALUE,
            -257,
            -256,
            -1,
            0,
            255,
            256,
            Integer.MAX_VALUE),
        of(Types.LongType.get(), Long.MIN_VALUE, -2L, -1L, 0L, 9L, 10L, 1L << 32, Long.MAX_VALUE),
        of(Types.DateType.get(), -719162, -1, 0, 20000),
        of(Types.TimeType.get(), 0L, 1L, 1001L, 86_399_999_999L),
        of(
            Types.TimestampType.withZone(),
            times(
                "1969-12-31T23:59:59.999999Z",
                "1970-01-01T00:00:00Z",
                "2026-03-02T10:00:00.000001Z")),
        of(
            Types.TimestampType.withoutZone(),
            times(
                "0001-01-01T00:00:00Z",
                "1969-12-31T23:59:59.000001Z",
                "9999-12-31T23:59:59.999999Z")),
        of(
            Types.TimestampNanoType.withZone(),
            times(
                "1969-12-31T23:59:59.999999999Z",
                "2026-03-02T10:00:00.000000001Z",
                "2026-03-02T10:00:00.000000002Z")),
        of(
            Types.TimestampNanoType.withoutZone(),
            times("1969-12-31T23:59:59.999999999Z", "2026-03-02T10:00:00.000000001Z")),
        of(
            Types.DecimalType.of(9, 2),
            decimals(9, 2, "-10.00", "-0.01", "0", "0.01", "9999999.99")),
        of(
            Types.DecimalType.of(38, 1),
            decimals(38, 1, "-1e36", "-1e19", "-1", "0", "922337203685477580.8", "1e19", "1e36")),
        of(
            Types.StringType.get(),
            Stream.of("", "\0", "..", "a", "a\0", "a/b", "ab", "x".repeat(300), "\uFFFD", "😀")
                .map(StringData::fromString)
                .toArray()),
        of(Types.UUIDType.get(), filled(16, 0), filled(16, 0x7F), filled(16, 0x80)),
        of(Types.FixedType.ofLength(3), filled(3, 0), filled(3, 1), filled(3, 0xFF)),
        of(Types.BinaryType.get(), filled(0, 0), filled(1, 0), filled(2, 0), filled(1, 0xFF)));
  }

  static Stream<Ascending> versionTypes() {
    return Stream.concat(
        keyTypes(),
        Stream.of(
            of(Types.FloatType.get(), -1e30f, -1f, 0f, 1e-30f, 2f),
            of(
                Types.DoubleType.get(),
                Double.NEGATIVE_INFINITY,
                -1.5,
                -0.0,
                0.0,
                1e-300,
                Double.NaN)));
  }

  @ParameterizedTest
  @MethodSource("versionTypes")
  void bytesSortAsValuesDoWithNullLowest(Ascending ascending) {
    KeyEncoder encoder = new KeyEncoder(schema(ascending.type), List.of("key", "version"));
    byte[] lower = encoder.encode(GenericRowData.of(null, Long.MAX_VALUE));
    for (Object value : ascending.values) {
      assertThat(Arrays.compareUnsigned(lower, encoder.encode(GenericRowData.of(value, null))))
          .as("%s", value)
          .isNegative();
      lower = encoder.encode(GenericRowData.of(value, Long.MAX_VALUE));
    }
  }

  @Test
  void columnsDoNotRunIntoEachOther() {
    Schema texts =
        new Schema(
            optional(1, "a", Types.StringType.get()), optional(2, "b", Types.StringType.get()));
    KeyEncoder encoder = new KeyEncoder(texts, List.of("a", "b"));
    List<String> encoded =
        Stream.of(
                List.of("ab", "c"),
                List.of("a", "bc"),
                List.of("a\0", "\0"),
                List.of("a\0\0", ""),
                List.of("a", "\0\0"))
            .map(
                pair ->
                    GenericRowData.of(
                        StringData.fromString(pair.get(0)), StringData.fromString(pair.get(1))))
            .map(row -> Arrays.toString(encoder.encode(row)))
            .toList();
    assertThat(encoded).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @MethodSource("keyTypes")
  void aStoredKeyIsKnownAgainAfterARestart(Ascending ascending, @TempDir Path scratch) {
    Schema schema = schema(ascending.type);
    List<?> keys = ascending.values;
    for (PartitionSpec spec :
        List.of(
            PartitionSpec.unpartitioned(),
            PartitionSpec.builderFor(schema).identity("key").build())) {
      Rig rig = new Rig(schema, spec, scratch);
      try (Rig.Job job = rig.start("live")) {
        job.commit(rows(keys, 5));
        job.commit(GenericRowData.ofKind(RowKind.DELETE, keys.get(0), 9L));
      }
      try (Rig.Job job = rig.start("live")) {
        job.commit(rows(keys, 7));
      }
      try (Rig.Job job = rig.start("live")) {
        job.commit(rows(keys, 6));
      }
      assertThat(TestTables.rows(rig.table()))
          .hasSize(keys.size() - 1)
          .allMatch(row -> row.get(1).equals(7L));
    }
  }

  private static RowData[] rows(List<?> keys, long version) {
    return keys.stream().map(key -> GenericRowData.of(key, version)).toArray(RowData[]::new);
  }

  private static Schema schema(Type key) {
    return new Schema(optional(1, "key", key), optional(2, "version", Types.LongType.get()));
  }

  private static Ascending of(Type type, Object... values) {
    return new Ascending(type, List.of(values));
  }

  private static Object[] times(String... instants) {
    return Stream.of(instants)
        .map(text -> TimestampData.fromInstant(Instant.parse(text)))
        .toArray();
  }

  private static Object[] decimals(int precision, int scale, String... numbers) {
    return Stream.of(numbers)
        .map(text -> DecimalData.fromBigDecimal(new BigDecimal(text), precision, scale))
        .toArray();
  }

  private static Object filled(int length, int value) {
    byte[] bytes = new byte[length];
    Arrays.fill(bytes, (byte) value);
    return bytes;
  }
}
