package io.tidewater.sinks.sql;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.internal.changes.RowBytes;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.variant.VariantJson;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.util.StringUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.UUIDUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlColumnsTest {
  private static final UUID ID = UUID.fromString("0f8fad5b-d9cb-469f-a165-70867728950e");
  private static final String JSON =
      "{\"a\":[1,0.10,1.0E300,-0.0,12345678901234567890123,null,true],\"é\":{\"b\":\"\\n\"}}";

  private record Sample(Type type, Object value, String inSql) {}

  static Stream<Sample> samples() {
    return Stream.of(
        new Sample(Types.UUIDType.get(), UUIDUtil.convert(ID), ID.toString()),
        new Sample(Types.TimeType.get(), 86_399_999_999L, "1970-01-01T23:59:59.999999"),
        new Sample(Types.VariantType.get(), VariantJson.parse(JSON), JSON),
        new Sample(Types.FixedType.ofLength(2), new byte[] {1, 2}, "[1, 2]"),
        new Sample(
            Types.TimestampNanoType.withZone(),
            TimestampData.fromEpochMillis(-1, 999_999),
            "1969-12-31T23:59:59.999999999"),
        new Sample(
            Types.TimestampType.withoutZone(),
            TimestampData.fromEpochMillis(0, 1000),
            "1970-01-01T00:00:00.000001"),
        new Sample(
            Types.DecimalType.of(38, 2),
            DecimalData.fromBigDecimal(new BigDecimal("-1.50"), 38, 2),
            "-1.50"));
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aValueThatIsPassedOnComesOutAsItWentInWhereverItIsNested(Sample sample) {
    Type type = sample.type;
    Object value = sample.value;
    Schema columns =
        new Schema(
            optional(1, "plain", type),
            optional(2, "list", Types.ListType.ofOptional(5, type)),
            optional(3, "map", Types.MapType.ofOptional(6, 7, Types.LongType.get(), type)),
            optional(4, "struct", Types.StructType.of(optional(8, "inner", type))));
    RowBytes bytes = new RowBytes(RowTypes.rowType(columns));
    byte[] before =
        bytes.of(
            GenericRowData.of(
                value,
                new GenericArrayData(new Object[] {null, value}),
                new GenericMapData(Map.of(1L, value)),
                GenericRowData.of(value)));
    RowType sql = SqlColumns.toSql(columns);

    RowData inSql =
        new RowDataSerializer(sql)
            .toBinaryRow((RowData) ValuesToSql.of(columns, sql).apply(bytes.row(before)));
    Schema stored =
        SqlColumns.fromSql(
            sql,
            columns.columns().stream()
                .collect(Collectors.toMap(NestedField::name, NestedField::type)));

    assertThat(
            StringUtils.arrayAwareToString(
                RowData.createFieldGetter(sql.getTypeAt(0), 0).getFieldOrNull(inSql)))
        .isEqualTo(sample.inSql);
    assertThat(stored.asStruct()).isEqualTo(columns.asStruct());
    assertThat(bytes.of((RowData) ValuesFromSql.of(sql, stored).apply(inSql))).isEqualTo(before);
  }

  @Test
  void theTypesOfResultsAreWidenedAndOptional() {
    RowType sql =
        row(
            "a TINYINT NOT NULL, b CHAR(2), c TIME, d ARRAY<TIMESTAMP(3) NOT NULL>, e MULTISET<SMALLINT>, f TIMESTAMP_LTZ(7)");
    Schema stored = SqlColumns.fromSql(sql);
    GenericRowData values =
        GenericRowData.of(
            (byte) 1,
            StringData.fromString("x "),
            1500,
            new GenericArrayData(new Object[] {TimestampData.fromEpochMillis(7)}),
            new GenericMapData(Map.of((short) 2, 3)),
            null);

    RowData row =
        (RowData)
            ValuesFromSql.of(sql, stored).apply(new RowDataSerializer(sql).toBinaryRow(values));

    assertThat(stored.columns())
        .map(column -> column.type().toString())
        .containsExactly(
            "int", "string", "time", "list<timestamp>", "map<int, int>", "timestamptz_ns");
    assertThat(stored.findField("d.element").isOptional() && stored.findField("a").isOptional())
        .isTrue();
    assertThat(row.getInt(0)).isEqualTo(1);
    assertThat(row.getLong(2)).isEqualTo(1_500_000);
    assertThat(row.getArray(3).getTimestamp(0, 6).getMillisecond()).isEqualTo(7);
    assertThat(row.getMap(4).keyArray().getInt(0)).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"INTERVAL DAY TO SECOND", "INTERVAL YEAR", "NULL", "TIMESTAMP WITH TIME ZONE"})
  void aTypeThatCannotBeStoredIsRefusedWithItsColumn(String type) {
    assertThatThrownBy(() -> SqlColumns.fromSql(row("trip ROW<took " + type + ">")))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("Column trip.took has type");
  }

  @Test
  void aValueThatDoesNotFitIsRefusedAndNotQuoted() {
    for (Type type : List.of(Types.UUIDType.get(), Types.VariantType.get())) {
      UnaryOperator<Object> storing =
          ValuesFromSql.of(row("a STRING"), new Schema(optional(1, "a", type)));
      assertThatThrownBy(() -> storing.apply(GenericRowData.of(StringData.fromString("1-2-3-4-5"))))
          .rootCause()
          .hasMessageStartingWith("Column a cannot store")
          .hasMessageNotContaining("1-2");
    }
    assertThatThrownBy(
            () ->
                ValuesFromSql.of(row("a TIMESTAMP(9)"), SqlColumns.fromSql(row("a TIMESTAMP(6)"))))
        .hasMessageContaining("Declare it as TIMESTAMP(6)");
  }

  @Test
  void rowsThatNeedNoConversionGetNoOperator() {
    Schema columns = SqlColumns.fromSql(row("a MAP<STRING, ROW<b TIMESTAMP(9)>>, c BINARY(3)"));
    assertThat(ValuesToSql.of(columns, SqlColumns.toSql(columns))).isSameAs(ValuesToSql.SAME);
  }

  @Test
  @SuppressWarnings("ArrayAsKeyOfSetOrMap") // As in a row.
  void equalMapsHaveEqualBytesInAnyOrderAndForm() {
    RowType type = row("a ARRAY<MAP<BYTES, DOUBLE>>");
    Map<byte[], Double> one = new LinkedHashMap<>();
    one.put(new byte[] {1}, Double.NaN);
    one.put(new byte[] {2}, 2.0);
    Map<byte[], Double> other = new LinkedHashMap<>();
    other.put(new byte[] {2}, 2.0);
    other.put(new byte[] {1}, Double.longBitsToDouble(0xfff8000000000000L));
    Function<Map<byte[], Double>, RowData> asRow =
        map -> GenericRowData.of(new GenericArrayData(new Object[] {new GenericMapData(map)}));
    RowBytes bytes = new RowBytes(type);

    assertThat(bytes.of(new RowDataSerializer(type).toBinaryRow(asRow.apply(other))))
        .isEqualTo(bytes.of(asRow.apply(one)));
  }

  private static RowType row(String fields) {
    return (RowType)
        LogicalTypeParser.parse("ROW<" + fields + ">", SqlColumnsTest.class.getClassLoader());
  }
}
