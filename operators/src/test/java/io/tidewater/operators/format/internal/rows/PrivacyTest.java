package io.tidewater.operators.format.internal.rows;

import static io.tidewater.operators.format.internal.rows.Fixtures.columns;
import static io.tidewater.operators.format.internal.rows.Fixtures.decoder;
import static io.tidewater.operators.format.internal.rows.Fixtures.json;
import static io.tidewater.operators.format.internal.rows.Fixtures.lifted;
import static io.tidewater.operators.format.internal.rows.Fixtures.reason;
import static io.tidewater.operators.format.internal.rows.Fixtures.record;
import static io.tidewater.operators.format.internal.rows.Fixtures.row;
import static io.tidewater.operators.format.internal.rows.Fixtures.struct;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.RowShape.DeleteWhen;
import io.tidewater.operators.decode.RowShape.Deletes;
import io.tidewater.operators.decode.RowShape.KeyFormat;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.format.internal.rules.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PrivacyTest {
  private static final long SEED = Long.getLong("seed", 20260302);
  private static final String CANARY = "canary";
  private static final String SECRET = "Jefe";
  private static final String TOKEN = new Tokens(SECRET).of(CANARY);

  /** Every private place holds the canary. */
  private static final List<String> FIELDS =
      List.of(
          "'ssn':'canary'",
          "'ssn':{'canary':['canary']}",
          "'user':{'phone':'canary','age':3,'pin':'canary','x':1}",
          "'items':[{'card':'canary','n':1},{'card':['canary']}]",
          "'attrs':{'a':'b','token':'canary'}",
          "'loose':[{'deep':{'secret':'canary'}}]",
          "'op':'d'");

  @BeforeAll
  static void printSeed() {
    System.out.println("PrivacyTest: -Dseed=" + SEED);
  }

  @Test
  void aTokenIsTheHmacOfRfc4231() {
    assertThat(new Tokens(SECRET).of("what do ya want for nothing?"))
        .isEqualTo("5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  }

  @Test
  void textThatMayHoldAPrivateFieldIsWithheldFromExtra() {
    String value = "{'email':'canary','loose':[{'deep':' {secret:canary}'},'plain'],'other':'{a}'}";
    assertThat(columns(decode(UnknownFields.KEEP, null, value)))
        .endsWith("{'loose':[{'deep':'{}'},'plain'],'other':'{a}'}");
  }

  @Test
  void privateFieldsReachNoOtherColumn() {
    String value = "{'email':'canary'," + String.join(",", FIELDS.subList(0, 6)) + "}";
    assertThat(columns(decode(UnknownFields.KEEP, null, value)).replace(TOKEN, "#"))
        .isEqualTo(
            "# # (null 3 null) [(null 1) (null null)] {a=b} {'user':{'x':1},'loose':[{'deep':{}}]}");
  }

  @ParameterizedTest
  @EnumSource(names = {"ADD", "REJECT"})
  void aDroppedFieldIsNotUnknown(UnknownFields unknown) {
    String start = "{'email':'canary','SSN':1,'loose':{'deep':{'secret':1";
    assertThat(columns(decode(unknown, null, start + "}}}"))).startsWith(TOKEN);
    assertThat(reason(decode(unknown, null, start + ",'b':2}}}"))).contains("field \"loose\"");
  }

  @Test
  void aKafkaKeyIsTokenizedToo() {
    assertThat(columns(decode(UnknownFields.KEEP, "'canary'", null))).startsWith(TOKEN);
    assertThat(columns(decode(UnknownFields.KEEP, "{'Email':'canary'}", "{'op':'d'}")))
        .startsWith(TOKEN);
  }

  @Test
  void rulesSeeTheClearValueAndSpareDeletes() {
    assertThat(reason(decode(UnknownFields.KEEP, null, "{'email':'other'}")))
        .isEqualTo("email: it is not among the allowed values");
    assertThat(row(decode(UnknownFields.KEEP, null, "{'email':'other','op':'d'}")).getRowKind())
        .isEqualTo(RowKind.DELETE);
  }

  @Test
  void aReasonQuotesNoValueAndNoMapKey() {
    assertThat(reason(decode(UnknownFields.KEEP, null, "{'user':{'age':'canary'}}")))
        .isEqualTo("user.age: expected an int: it is not a number");
    assertThat(reason(decode(UnknownFields.KEEP, null, "{'attrs':{'canary':[]}}")))
        .isEqualTo("attrs: expected a string, found an array");
  }

  @ParameterizedTest
  @EnumSource
  void theCanaryNeverGetsOut(UnknownFields unknown) {
    Random random = new Random(SEED);
    Decoder decoder = decoder(privateShape(unknown));
    int rows = 0;
    for (int i = 0; i < 2000; i++) {
      StringBuilder value = new StringBuilder("{'email':'canary'");
      random
          .ints(random.nextInt(4), 0, FIELDS.size())
          .forEach(n -> value.append(',').append(FIELDS.get(n)));
      String text = recased(value + "}", random);
      Decoded decoded = decoder.decode(record(text));
      rows += decoded instanceof Decoded.Row ? 1 : 0;
      assertDiscreet(decoded instanceof Decoded.Row ? columns(decoded) : reason(decoded), text);

      // Damage can move a value to a field that is not private, so only reasons count here.
      String bad = damaged(text, random);
      String key = damaged("{'email':'canary'}", random);
      for (var record : List.of(record(bad), record(json(key), null))) {
        if (decoder.decode(record) instanceof Decoded.Dead dead) {
          assertDiscreet(dead.reason(), key + " " + bad);
        }
      }
    }
    assertThat(rows).isGreaterThan(500);
  }

  private static void assertDiscreet(String output, String input) {
    assertThat(output).as(input).doesNotContainIgnoringCase("cana", "nary", "decoder failed");
  }

  private static String recased(String text, Random random) {
    return Pattern.compile("'(?!canary)\\w+':")
        .matcher(text)
        .replaceAll(
            name -> random.nextInt(3) == 0 ? name.group().toUpperCase(Locale.ROOT) : name.group());
  }

  private static String damaged(String text, Random random) {
    int at = random.nextInt(text.length());
    String[] pieces = {"", "'", ",", ":", "{", "[", "}", "\\", "\\ud800", "\n"};
    return text.substring(0, at)
        + pieces[random.nextInt(pieces.length)]
        + text.substring(at + random.nextInt(2));
  }

  private static Decoded decode(
      UnknownFields unknown, @Nullable String key, @Nullable String value) {
    return decoder(privateShape(unknown)).decode(record(json(key), json(value)));
  }

  private static RowShape privateShape(UnknownFields unknown) {
    return new RowShape(
        List.of(
            Column.of("email", Simple.STRING).with(Fixtures.options("tokenized;allowed=canary")),
            lifted("phone", Simple.STRING, "user", "phone").with(Fixtures.options("tokenized")),
            Column.of(
                "user",
                struct(
                    new Field("phone", Simple.STRING),
                    new Field("age", Simple.INT),
                    new Field("pin", Simple.INT))),
            Column.of(
                "items",
                new ListOf(struct(new Field("card", Simple.STRING), new Field("n", Simple.INT)))),
            Column.of("attrs", new MapOf(Simple.STRING, Simple.STRING))),
        unknown,
        "_kafka_timestamp",
        List.of("email"),
        List.of("_kafka_offset"),
        Set.of(),
        new Deletes(KeyFormat.JSON, new DeleteWhen(List.of("op"), "d")),
        new Privacy(
            List.of(
                List.of("ssn"),
                List.of("user", "pin"),
                List.of("items", "card"),
                List.of("attrs", "token"),
                List.of("loose", "deep", "secret")),
            SECRET),
        null);
  }
}
