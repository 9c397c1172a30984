package io.tidewater.operators.format.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnOptions.Unit;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.TypedPayload;
import io.tidewater.operators.format.internal.values.TypedPayloadBuilder;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.TypedValue.BooleanValue;
import io.tidewater.operators.format.internal.values.TypedValue.BytesValue;
import io.tidewater.operators.format.internal.values.TypedValue.DateValue;
import io.tidewater.operators.format.internal.values.TypedValue.DecimalValue;
import io.tidewater.operators.format.internal.values.TypedValue.DoubleValue;
import io.tidewater.operators.format.internal.values.TypedValue.LongValue;
import io.tidewater.operators.format.internal.values.TypedValue.StringValue;
import io.tidewater.operators.format.internal.values.TypedValue.TimeValue;
import io.tidewater.operators.format.internal.values.TypedValue.TimestampValue;
import io.tidewater.operators.format.internal.values.TypedValue.UuidValue;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A typed value reaches its column as it is, and gives what its JSON would have given. */
class TypedValuesTest {
  private static final List<TimeUnit> UNITS =
      List.of(TimeUnit.MILLISECONDS, TimeUnit.MICROSECONDS, TimeUnit.NANOSECONDS);
  private static final List<ColumnType> SIZED =
      List.of(new Decimal(9, 2), new Decimal(38, 18), new Decimal(2, 2), new Fixed(2));
  private static final List<Long> EDGES =
      List.of(0L, 1L << 24, 1L << 31, 1L << 53, 86_400_000L, 1_711_846_800_000L, Long.MAX_VALUE);

  private final RowInput input =
      new RowInput(new ReasonPrivacy(Fixtures.shape(UnknownFields.KEEP), HiddenFields.NOTHING));

  @Test
  void aValueOfItsColumnsKindIsNeverSpelled() throws Exception {
    assertThat(unspelled(Simple.BOOLEAN, new BooleanValue(true))).isEqualTo("true");
    assertThat(unspelled(Simple.INT, new LongValue(-7))).isEqualTo("-7");
    assertThat(unspelled(Simple.LONG, new LongValue(1L << 40))).isEqualTo("1099511627776");
    assertThat(unspelled(Simple.FLOAT, new DoubleValue(0.1f))).isEqualTo("0.1");
    assertThat(unspelled(Simple.DOUBLE, new DoubleValue(0.1))).isEqualTo("0.1");
    assertThat(unspelled(new Decimal(9, 3), DecimalValue.of(new byte[] {4, -46}, 2)))
        .isEqualTo("12.340");
    assertThat(unspelled(Simple.STRING, new StringValue("ø".getBytes(UTF_8)))).isEqualTo("ø");
    assertThat(unspelled(Simple.BINARY, new BytesValue(new byte[] {1, 2}))).isEqualTo("0102");
    assertThat(unspelled(Simple.UUID, new UuidValue(new UUID(1, 2))))
        .isEqualTo("00000000000000010000000000000002");
    assertThat(unspelled(Simple.DATE, new DateValue(-3))).isEqualTo("-3");
    assertThat(unspelled(Simple.TIME, new TimeValue(5, TimeUnit.MILLISECONDS))).isEqualTo("5000");
    assertThat(unspelled(Simple.TIMESTAMPTZ, new TimestampValue(-1, TimeUnit.MICROSECONDS, true)))
        .isEqualTo("1969-12-31T23:59:59.999999Z");
    assertThat(unspelled(Simple.TIMESTAMPTZ, new LongValue(1_772_444_820_000L)))
        .isEqualTo("2026-03-02T09:47:00Z");
  }

  @Test
  void anyValueInAnyColumnGivesTheRowOrTheReasonOfItsJson() throws Exception {
    long seed = Long.getLong("seed", System.nanoTime());
    System.out.println("TypedValuesTest: -Dseed=" + seed);
    Random random = new Random(seed);
    int rows = 0;
    for (int round = 0; round < 600; round++) {
      Column column = column(random);
      Tolerance tolerance =
          new Tolerance(
              pick(List.of(Tolerance.Remedy.values()), random),
              null,
              null,
              pick(List.of(Tolerance.Input.values()), random));
      // Some checks learn from the values that they see, so each side has its own reader.
      RowReader ofTyped = reader(column, tolerance);
      RowReader ofJson = reader(column, tolerance);
      for (int i = 0; i < 100; i++) {
        TypedValue value = value(random);
        TypedPayload typed = payload(value);
        Payload json = JsonPayload.of(typed.toJson().array()).withSchema(typed.schema(), null);

        String outcome = outcome(typed, ofTyped);

        assertThat(outcome).as("%s in %s", value, column).isEqualTo(outcome(json, ofJson));
        rows += outcome.startsWith("(") && outcome.endsWith(" null)") ? 1 : 0;
      }
    }
    assertThat(rows).isGreaterThan(5000);
  }

  private static String unspelled(ColumnType type, TypedValue value) throws Exception {
    ValueCursor cursor = payload(value).open();
    cursor.next();
    var withoutText =
        (ValueCursor)
            Proxy.newProxyInstance(
                ValueCursor.class.getClassLoader(),
                new Class<?>[] {ValueCursor.class},
                (proxy, method, arguments) -> {
                  assertThat(method.getName()).doesNotStartWith("text");
                  return method.invoke(cursor, arguments);
                });
    return Fixtures.show(
        reader(Column.of("a", type), Tolerance.NONE).read(withoutText, true).getField(0));
  }

  private String outcome(Payload payload, RowReader reader) {
    try {
      return Fixtures.show(input.parse(payload, reader));
    } catch (BadValueException e) {
      return e.reason();
    }
  }

  private static RowReader reader(Column column, Tolerance tolerance) {
    return new RowReader(
        List.of(column),
        each -> true,
        2,
        UnknownFields.KEEP,
        null,
        HiddenFields.NOTHING,
        new MisfitPolicy(each -> tolerance, false));
  }

  private static TypedPayload payload(TypedValue value) throws IOException {
    TypedPayloadBuilder out = new TypedPayloadBuilder();
    out.startObject();
    out.name("a");
    out.value(value);
    out.endObject();
    return out.build(Fixtures.struct(), null);
  }

  private static Column column(Random random) {
    ColumnType type =
        random.nextInt(4) == 0
            ? pick(SIZED, random)
            : pick(Stream.of(Simple.values()).filter(each -> !each.isNested()).toList(), random);
    String format = type instanceof Decimal && random.nextBoolean() ? ColumnOptions.BASE64 : null;
    Unit unit =
        type.isTemporal() && random.nextBoolean()
            ? pick(List.of(Unit.SECONDS, Unit.MILLIS, Unit.NANOS), random)
            : null;
    ZoneId zone = type.isTimestamp() && random.nextBoolean() ? ZoneId.of("Europe/Oslo") : null;
    return Column.of("a", type)
        .with(new ColumnOptions(format, unit, zone, null, null, List.of(), false));
  }

  private static TypedValue value(Random random) {
    long number =
        random.nextBoolean()
            ? random.nextLong() >> random.nextInt(64)
            : pick(EDGES, random) + random.nextInt(-1, 2);
    return switch (random.nextInt(12)) {
      case 0 -> new BooleanValue(random.nextBoolean());
      case 1 ->
          new DoubleValue(random.nextBoolean() ? Double.longBitsToDouble(number) : number / 8.0);
      case 2 -> new DoubleValue(Float.intBitsToFloat(random.nextInt()));
      case 3, 4 ->
          new DecimalValue(
              BigDecimal.valueOf(number, random.nextInt(-3, 21)), random.nextBoolean());
      case 5 -> new StringValue(Long.toString(number).getBytes(UTF_8));
      case 6 ->
          random.nextBoolean()
              ? new BytesValue(new byte[random.nextInt(4)])
              : new UuidValue(new UUID(number, -number));
      case 7 ->
          random.nextBoolean() ? new DateValue(number) : new TimeValue(number, pick(UNITS, random));
      case 8, 9 -> new TimestampValue(number, pick(UNITS, random), random.nextBoolean());
      default -> new LongValue(number);
    };
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
