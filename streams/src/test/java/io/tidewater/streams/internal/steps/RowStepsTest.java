package io.tidewater.streams.internal.steps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.json.JsonFormat;
import io.tidewater.streams.internal.table.IcebergTypes;
import io.tidewater.streams.internal.table.RowGuard;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.types.variant.Variant;
import org.apache.flink.util.InstantiationUtil;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowStepsTest {
  private static final RowShape SHAPE =
      RowShape.builder()
          .column("id", Simple.STRING)
          .column("n", Simple.LONG)
          .column("revision", Simple.LONG)
          .key("id")
          .orderBy("revision")
          .deleteWhen("op", "d")
          .build();
  private static final String RECORD = "{\"id\":\"a\",\"n\":2,\"revision\":1}";
  private static final ColumnType PRICE = new ColumnType.Decimal(4, 2);

  private final RowSteps steps = new RowSteps(SHAPE);

  @Test
  void eachStepSeesWhatTheEarlierOnesLeft() throws Exception {
    steps.map(Column.of("twice", Simple.LONG), row -> row.getLong("n") * 2);
    steps.map(Column.of("twice", Simple.STRING), row -> "=" + row.getLong("twice"));
    steps.filter(row -> row.getString("twice").equals("=4"));
    steps.drop("n");

    assertThat(steps.columns().stream().map(Column::name))
        .startsWith("id", "revision", "twice", "_kafka_topic");
    assertThat(row(RECORD)).hasToString("+I(a,1,=4,t,3,7,0,1970-01-01T00:00)");
    assertThat(decode(RECORD.replace('2', '3'))).isEqualTo(new Decoded.Ignored("filtered"));
  }

  @Test
  void aDeletePassesByTheFunctions() throws Exception {
    steps.filter(row -> false);

    RowData row = row("{\"id\":\"a\",\"revision\":1,\"op\":\"d\"}");

    assertThat(row.getRowKind()).isEqualTo(RowKind.DELETE);
    assertThat(row.getString(0)).hasToString("a");
  }

  @Test
  void whatAFunctionThrowsDecidesTheOutcome() throws Exception {
    steps.filter(
        row -> {
          throw switch ((int) row.getLong("n")) {
            case 2 -> new BadValueException("no good");
            case 3 -> new UnavailableException("no answer", null);
            default -> new IllegalStateException("a bug");
          };
        });

    assertThat(decode(RECORD)).isEqualTo(new Decoded.Dead("no good"));
    assertThat(decode(RECORD.replace("2", "null")))
        .isEqualTo(new Decoded.Dead("n: it is missing or null"));
    assertThat(decode(RECORD.replace('2', '3'))).isEqualTo(new Decoded.Wait("no answer"));
    assertThat(((Decoded.Stop) decode(RECORD.replace('2', '4'))).reason())
        .contains("Filter 1 failed on the record at offset 7 of t-3", "a bug", "RowStepsTest");
  }

  @Test
  void aResultOfTheWrongClassStopsTheJob() throws Exception {
    steps.map(Column.of("x", Simple.LONG), row -> "text");

    assertThat(((Decoded.Stop) decode(RECORD)).reason())
        .contains("column x", "a String, where the column takes a Long");
  }

  @Test
  void aNullThatTheTableForbidsIsADeadLetter() throws Exception {
    steps.map(Column.of("needed", Simple.LONG), row -> null);

    assertThat(decode(RECORD))
        .isEqualTo(new Decoded.Dead("needed: it is missing or null, but the table requires it"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "revision", "_kafka_offset", "_extra"})
  void theColumnsThatIdentifyARowStay(String name) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> steps.map(Column.of(name, Simple.LONG), row -> 1L))
        .withMessageContaining("cannot be changed");
    assertThatIllegalArgumentException().isThrownBy(() -> steps.drop(name));
  }

  static Stream<Arguments> values() {
    return Stream.of(
        arguments(Simple.STRING, "ü😀"),
        arguments(Simple.DATE, LocalDate.of(1969, 1, 2)),
        arguments(Simple.TIME, LocalTime.of(1, 2, 3, 4000)),
        arguments(Simple.TIMESTAMP, LocalDateTime.parse("1969-01-02T03:04:05.000006")),
        arguments(Simple.TIMESTAMPTZ_NS, Instant.parse("1969-01-02T03:04:05.000000006Z")),
        arguments(Simple.UUID, new UUID(1, -2)),
        arguments(new ColumnType.Fixed(2), new byte[] {1, 2}),
        arguments(PRICE, new BigDecimal("-99.90")),
        arguments(
            new ColumnType.MapOf(
                Simple.STRING,
                new ColumnType.Struct(
                    List.of(new ColumnType.Field("xs", new ColumnType.ListOf(Simple.INT))))),
            Map.of("k", Map.of("xs", List.of(1, 2)))));
  }

  @ParameterizedTest
  @MethodSource("values")
  void aValueReadsBackAsItWasReturned(ColumnType type, Object value) throws Exception {
    steps.map(Column.of("x", type), row -> value);

    assertThat(JavaValues.of(row(RECORD).getField(3), type)).isEqualTo(value);
  }

  @Test
  void aFunctionCanMakeAVariantAndTheNextCanLookInside() throws Exception {
    steps.map(
        Column.of("x", Simple.VARIANT),
        row ->
            Variant.newBuilder()
                .object()
                .add("a", Variant.newBuilder().of(row.getLong("n")))
                .build());
    steps.map(Column.of("x", Simple.VARIANT), row -> row.get("x", Variant.class).getField("a"));

    assertThat(row(RECORD).getVariant(3).toJson()).isEqualTo("2");
  }

  static Stream<Arguments> misfits() {
    return Stream.of(
        arguments(PRICE, new BigDecimal("100")),
        arguments(PRICE, new BigDecimal("0.001")),
        arguments(Simple.STRING, "😀".substring(1)),
        arguments(Simple.DATE, LocalDate.MAX),
        arguments(Simple.TIMESTAMPTZ, Instant.MAX),
        arguments(Simple.TIMESTAMPTZ_NS, Instant.parse("2300-01-01T00:00:00Z")),
        arguments(new ColumnType.Fixed(2), new byte[3]));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("misfits")
  void aValueThatItsColumnCannotHoldIsADeadLetter(ColumnType type, Object value) throws Exception {
    steps.map(Column.of("x", type), row -> value);

    assertThat(((Decoded.Dead) decode(RECORD)).reason()).startsWith("x: ");
  }

  private GenericRowData row(String json) throws Exception {
    return (GenericRowData) ((Decoded.Row) decode(json)).row();
  }

  private Decoded decode(String json) throws Exception {
    RowGuard guard =
        RowGuard.of(
            PartitionSpec.unpartitioned(),
            IcebergTypes.schema(steps.columns(), Set.of("id", "needed"), Set.of()));
    RecordFormat shipped = InstantiationUtil.clone(steps.after(new JsonFormat(SHAPE), guard));
    return shipped
        .newDecoder()
        .decode(new KafkaRecord("t", 3, 7, 0, 0, null, json.getBytes(UTF_8)));
  }
}
