package io.tidewater.jobs.decoding;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values that do not fit a column whose type Tidewater chose. */
class MisfitsTest {
  private static final String DECIMAL =
      "'type': 'bytes', 'name': 'org.apache.kafka.connect.data.Decimal', 'parameters': {'scale': '%d', 'connect.decimal.precision': '%d'}";
  private static final Map<String, String> TYPES =
      Map.of(
          "zoned", "'type': 'string', 'name': 'io.debezium.time.ZonedTimestamp'",
          "stamp", "'type': 'int64', 'name': 'io.debezium.time.MicroTimestamp'",
          "nanostamp", "'type': 'int64', 'name': 'io.debezium.time.NanoTimestamp'",
          "time", "'type': 'int64', 'name': 'io.debezium.time.MicroTime'",
          "nanotime", "'type': 'int64', 'name': 'io.debezium.time.NanoTime'",
          "date", "'type': 'string', 'name': 'io.debezium.time.IsoDate'",
          "decimal(4,2)", DECIMAL.formatted(2, 4),
          "decimal(12,4)", DECIMAL.formatted(4, 12),
          "numeric",
              "'type': 'struct', 'name': 'io.debezium.data.VariableScaleDecimal', 'fields': [{'field': 'scale', 'type': 'int32'}, {'field': 'value', 'type': 'bytes'}]",
          "ints", "'type': 'array', 'items': {'type': 'int32'}");

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          2          | 2.5                      | _extra={'n':2.5}
          2          | 'n/a'                    | _extra={'n':'n/a'}
          2          | '007'                    | _extra={'n':'007'}
          2          | 99999999999999999999     | _extra={'n':99999999999999999999}
          2          | {'a': [1.10]}            | _extra={'n':{'a':[1.10]}}
          true       | 1                        | _extra={'n':1}
          'a'        | [1]                      | _extra={'n':[1]}
          {'a': 1}   | 5                        | _extra={'n':5}
          {'a': 1}   | {'a': 'x', 'b': 2}       | n=(b=2) _extra={'n':{'a':'x'}}
          [1]        | [1, 2.5, 3]              | n=[1, null, 3] _extra={'n':[null,2.5]}
          0.5        | '1.10'                   | _extra={'n':'1.10'}
          0.5        | 9007199254740993         | _extra={'n':9007199254740993}
          0.5        | 0.33333333333333333333   | n=0.3333333333333333 _extra={'n':0.33333333333333333333}
          """)
  void anAddedFieldThatChangesIsKept(String first, String second, String expected)
      throws IOException {
    Decoding decoding = adding("");
    String before = decoding.row("{'id': 1, 'n': " + first + "}");

    assertThat(before).doesNotContain("_extra");
    assertThat(decoding.row("{'id': 1, 'n': " + second + "}"))
        .isEqualTo("id=1 " + expected + " (counted)");
    assertThat(decoding.row("{'id': 1, 'n': " + first + "}")).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          2    | 3.0                 | 3
          2    | '7'                 | 7
          'a'  | 1.10                | 1.10
          0.5  | 2                   | 2.0
          0.5  | 0.10000000000000001 | 0.1
          """)
  void aValueThatStaysTheSameGoesIntoItsColumn(String first, String second, String expected)
      throws IOException {
    Decoding decoding = adding("");
    decoding.row("{'id': 1, 'n': " + first + "}");

    assertThat(decoding.row("{'id': 1, 'n': " + second + "}")).isEqualTo("id=1 n=" + expected);
  }

  @Test
  void aDeclaredTypeStaysStrictBesideTheFieldsThatItGained() throws IOException {
    Decoding decoding = adding("s: 'struct<a: int>'");
    decoding.row("{'id': 1, 's': {'a': 1, 'b': 1}}");

    assertThat(decoding.reason("{'id': 1, 's': {'a': 1.5}}")).startsWith("s.a:");
    assertThat(decoding.reason("{'id': 1, 's': 1}")).startsWith("s:");
    assertThat(decoding.row("{'id': 1, 's': {'a': 1, 'b': 1.5}}"))
        .isEqualTo("id=1 s=(a=1) _extra={'s':{'b':1.5}} (counted)");
  }

  @Test
  void extraIsNotOneOfTheAddedColumnsThatAreCapped() throws IOException {
    Decoding decoding = adding("", "max-added-columns: 2");
    decoding.row("{'id': 1, 'a': 1}");

    assertThat(decoding.row("{'id': 1, 'a': 1.5}")).contains("_extra={'a':1.5}");
    assertThat(decoding.row("{'id': 1, 'b': 1}")).isEqualTo("id=1 b=1");
  }

  @Test
  void privateValuesStayOutOfExtra() throws IOException {
    Decoding decoding =
        adding(
            "mail: {type: string, from: other.mail}",
            "privacy: {tokenize: [mail], drop: [user.pin]}");
    decoding.row("{'id': 1, 'user': 5}");

    assertThat(decoding.row("{'id': 1, 'user': [{'PIN': 'secret', 'age': 3}]}"))
        .isEqualTo("id=1 _extra={'user':[{'age':3}]} (counted)");
    assertThat(decoding.reason("{'id': 1, 'other': {'mail': ['secret']}}"))
        .doesNotContain("secret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          zoned        | zoned         | '2026-03-02T09:47:00.1234567+01:00'    | '2026-03-02T09:47:00.1234567+01:00'
          zoned        | zoned         | 'infinity'                             | 'infinity'
          stamp        | stamp         | 9223372036825200000                    | 'infinity'
          nanostamp    | nanostamp     | 1772445600123456700                    | '2026-03-02T10:00:00.123456700'
          nanotime     | nanotime      | 35220123456700                         | '09:47:00.123456700'
          time         | time          | 3020399000000                          | '838:59:59'
          time         | time          | 86400000000                            | '24:00:00'
          date         | date          | '0000-00-00'                           | '0000-00-00'
          numeric      | numeric       | {'scale': 20, 'value': 'Ac6Xyg8hBVVV'} | '0.33333333333333333333'
          decimal(4,2) | decimal(12,4) | 'AehJ'                                 | 12.5001
          decimal(4,2) | string        | 'NAN'                                  | 'NAN'
          int64        | string        | '007'                                  | '007'
          int32        | double        | 2.5                                    | 2.5
          int32        | ints          | [1]                                    | [1]
          stamp        | int64         | 1772445600                             | 1772445600
          stamp        | zoned         | '2026-03-02T09:47:00Z'                 | '2026-03-02T09:47:00Z'
          bytes        | string        | 'text'                                 | 'text'
          string       | bytes         | 'AQID'                                 | 'AQID'
          """)
  void aSchemasValueThatDoesNotFitIsKept(String first, String type, String value, String kept)
      throws IOException {
    Decoding decoding = inferring();
    decoding.row(change(first, "null"));

    assertThat(decoding.row(change(type, value)))
        .isEqualTo("id=1 _extra={'n':" + kept + "} (counted)");
    assertThat(decoding.row(change(type, "null"))).isEqualTo("id=1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          decimal(4,2) | decimal(12,4) | 'AehI'      | 12.50
          decimal(4,2) | decimal(12,4) | 1234567.89  | 1234567.89
          int64        | string        | '5'         | 5
          int64        | double        | 5.0         | 5
          string       | int64         | 5           | 5
          """)
  void afterAChangeOfTypeValuesThatFitGoIntoTheColumn(
      String first, String type, String value, String expected) throws IOException {
    Decoding decoding = inferring();
    decoding.row(change(first, "null"));

    assertThat(decoding.row(change(type, value))).isEqualTo("id=1 n=" + expected);
  }

  @Test
  void aMisfitIsKeptWhateverBecomesOfUnknownFields() throws IOException {
    for (String policy : new String[] {"keep", "ignore", "reject"}) {
      assertThat(inferring("unknown-fields: " + policy).row(change("zoned", "'infinity'")))
          .isEqualTo("id=1 _extra={'n':'infinity'} (counted)");
    }
  }

  @Test
  void aKeyThatChangesItsTypeMustStayTheSame() throws IOException {
    Decoding decoding = inferring();
    decoding.row(change("int32", "1"));
    String textKey =
        change("int32", "1").replace("'id', 'type': 'int32'", "'id', 'type': 'string'");

    assertThat(decoding.row(textKey.replace("'id': 1", "'id': '7'"))).isEqualTo("id=7 n=1");
    assertThat(decoding.reason(textKey.replace("'id': 1", "'id': '007'")))
        .startsWith("id:")
        .contains("would not stay the same");
  }

  @Test
  void anEventTimeIsCutToTheMicrosecondAndKeptWhole() throws IOException {
    Decoding decoding = inferring("event-time: {column: n}");

    assertThat(decoding.row(change("zoned", "'2020-03-02T09:47:00.1234567Z'")))
        .isEqualTo(
            "id=1 n=2020-03-02T09:47:00.123456 _extra={'n':'2020-03-02T09:47:00.1234567Z'} (counted)");
    assertThat(decoding.reason(change("zoned", "'infinity'"))).startsWith("n:");
  }

  @Test
  void nanosecondsAreKeptWholeWhetherTheirColumnComesFirstOrLater() throws IOException {
    String open = "table: {name: shop.orders}";
    String first = change("nanostamp", "1772445600123456700");
    assertThat(inferring(open).row(first)).isEqualTo("id=1 n=2026-03-02T10:00:00.123456700");

    Decoding later = inferring(open);
    later.row(change("int32", "1").replace("'n'", "'other'"));
    assertThat(later.row(first))
        .isEqualTo("id=1 _extra={'n':'2026-03-02T10:00:00.123456700'} (counted)");
    assertThat(later.row(change("nanostamp", "1772445600123456000")))
        .isEqualTo("id=1 n=2026-03-02T10:00:00.123456");

    String inMap =
        change("map", "{'k': 1772445600123456700}")
            .replace("'n'", "'m'")
            .replace(
                "'type': 'map'",
                "'type': 'map', 'keys': {'type': 'string'}, 'values': {"
                    + TYPES.get("nanostamp")
                    + "}");
    assertThat(later.row(inMap)).contains("_extra={'m':{'k':'2026-03-02T10:00:00.123456700'}}");
  }

  private Decoding adding(String columns, String... more) throws IOException {
    return new Decoding(
        directory,
        "json",
        "columns: {id: int, " + columns + "}",
        "unknown-fields: add",
        "event-time: {column: _kafka_timestamp}",
        String.join("\n", more));
  }

  private Decoding inferring(String... more) throws IOException {
    return new Decoding(directory, "debezium-json", more);
  }

  private static String change(String type, String value) {
    return """
        {'schema': {'type': 'struct', 'fields': [
          {'field': 'after', 'type': 'struct', 'fields': [{'field': 'id', 'type': 'int32'}, {'field': 'n', 'optional': true, %s}]},
          {'field': 'source', 'type': 'struct', 'fields': [{'field': 'lsn', 'type': 'int64'}]},
          {'field': 'op', 'type': 'string'}]},
         'payload': {'after': {'id': 1, 'n': %s}, 'source': {'lsn': 1}, 'op': 'c'}}
        """
        .formatted(TYPES.getOrDefault(type, "'type': '" + type + "'"), value);
  }
}
