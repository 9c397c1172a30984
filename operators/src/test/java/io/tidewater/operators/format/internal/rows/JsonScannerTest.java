package io.tidewater.operators.format.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.RowShape.DeleteWhen;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.format.internal.values.JsonPayload;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.flink.table.data.GenericRowData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever the quick way takes, Jackson must take too, and give the same row. */
class JsonScannerTest {
  private static final List<Column> COLUMNS =
      List.of(
          Column.of("id", Simple.STRING),
          Column.of("n", Simple.LONG),
          Column.of("x", Simple.DOUBLE),
          Column.of("ok", Simple.BOOLEAN),
          Column.of("sum", new ColumnType.Decimal(12, 2)),
          Column.of("at", Simple.TIMESTAMPTZ),
          Column.of("raw", Simple.BINARY),
          Column.of("größe", Simple.INT),
          Column.of(
              "place",
              new ColumnType.Struct(
                  List.of(
                      new ColumnType.Field("city", Simple.STRING),
                      new ColumnType.Field("zip", Simple.INT)))),
          Column.of("tags", new ColumnType.ListOf(Simple.STRING)));
  private static final String USUAL =
      """
      {"id":"ö-1","n":-12,"x":1.5e3,"ok":true,"sum":10.50,"at":"2026-03-02T09:47:00.123Z","raw":"AQID","größe":null,"place":{"city":"Oslo","zip":"150"}}""";
  private static final List<String> NAMES =
      List.of(
          "id", "ID", "n", "x", "ok", "sum", "at", "raw", "größe", "place", "city", "zip", "tags",
          "op", "secret", "other", "");
  private static final List<String> VALUES =
      List.of(
          "0",
          "-0",
          "7",
          "01",
          "1.",
          ".5",
          "-",
          "+1",
          "1e",
          "1E+2",
          "2.50",
          "1e400",
          "1234",
          "9".repeat(1001),
          "true",
          "false",
          "null",
          "nul",
          "truex",
          "NaN",
          "\"NaN\"",
          "\"\"",
          "\" 7 \"",
          "\"delete\"",
          "\"AQID\"",
          "\"a\\nb\"",
          "\"a\tb\"",
          "\"\\ud800\"",
          "\"日本😀\"",
          "\"\u007f\"",
          "\"2026-03-02T09:47:00Z\"",
          "[]",
          "[\"a\"]",
          "{}");
  private static final List<String> SPACES = List.of("", "", "", "", " ", "\n\t\r");
  private static final byte[] MISCHIEF = {
    '"', '\\', ',', ':', '{', '}', '0', 'e', '-', '.', ' ', 0, 11, 12, -1, -64, -19, -96
  };

  private final RowInput input =
      new RowInput(
          new ReasonPrivacy(
              new RowShape(COLUMNS, UnknownFields.KEEP, "at", List.of(), List.of(), Set.of(), null),
              HiddenFields.NOTHING));

  @Test
  void aUsualRecordIsSkimmed() throws Exception {
    RowReader reader = reader(UnknownFields.KEEP);
    byte[] padded = ("xx" + USUAL + " yy").getBytes(UTF_8);
    JsonPayload payload = new JsonPayload(padded, 2, padded.length - 2, null);

    assertThat(input.skim(payload, reader)).isEqualTo(input.parse(payload, reader));
  }

  @ParameterizedTest
  @EnumSource(UnknownFields.class)
  void whatIsSkimmedEqualsWhatIsParsed(UnknownFields unknown) throws Exception {
    long seed = Long.getLong("seed", System.nanoTime());
    System.out.println("JsonScannerTest: -Dseed=" + seed);
    Random random = new Random(seed);
    RowReader reader = reader(unknown);
    int skimmed = 0;
    for (int i = 0; i < 40_000; i++) {
      byte[] bytes = (random.nextBoolean() ? USUAL : object(random, 0)).getBytes(UTF_8);
      if (random.nextBoolean()) {
        bytes[random.nextInt(bytes.length)] = MISCHIEF[random.nextInt(MISCHIEF.length)];
      }
      int end = random.nextInt(20) == 0 ? random.nextInt(bytes.length) : bytes.length;
      JsonPayload payload =
          new JsonPayload(bytes, 0, end, random.nextBoolean() ? null : Simple.STRING);
      GenericRowData row = input.skim(payload, reader);
      if (row != null) {
        skimmed++;
        assertThat(parsedOrFault(payload, reader))
            .as("%s", new String(bytes, 0, end, UTF_8))
            .isEqualTo(row);
      }
    }
    assertThat(skimmed).isBetween(10_000, 30_000);
  }

  private Object parsedOrFault(Payload payload, RowReader reader) {
    try {
      return input.parse(payload, reader);
    } catch (BadValueException e) {
      return e.reason();
    }
  }

  private static RowReader reader(UnknownFields unknown) {
    return new RowReader(
        COLUMNS,
        column -> true,
        COLUMNS.size() + 1,
        unknown,
        new DeleteWhen(List.of("op"), "delete"),
        new HiddenFields(List.of(List.of("secret")), false),
        MisfitPolicy.NONE);
  }

  private static String object(Random random, int depth) {
    StringJoiner fields =
        new StringJoiner(
            pick(SPACES, random) + ",", pick(SPACES, random) + "{", "}" + pick(SPACES, random));
    for (int left = random.nextInt(3); left >= 0; left--) {
      String value =
          depth == 0 && random.nextInt(5) == 0 ? object(random, 1) : pick(VALUES, random);
      fields.add(
          pick(SPACES, random)
              + '"'
              + pick(NAMES, random)
              + '"'
              + pick(SPACES, random)
              + ':'
              + pick(SPACES, random)
              + value);
    }
    return fields.toString();
  }

  private static String pick(List<String> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
