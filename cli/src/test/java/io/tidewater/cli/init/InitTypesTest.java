package io.tidewater.cli.init;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InitTypesTest extends InitCase {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a       | true;'false';null                             | boolean
          a       | 1;-2;'3'                                      | long
          a       | 1;9223372036854775808                         | decimal(38,0)
          a       | 1;1.5;2e3                                     | double
          a       | 3.140000104904175;0.30000000000000004         | double
          a       | 0.5;9007199254740993                          | decimal(38,1)
          a       | 0.1234567890123456789                         | decimal(38,19)
          a       | 1e400                                         | string
          a       | 12.50;3.99                                    | decimal(18,2)
          a       | '12.50';'3.99'                                | decimal(18,2)
          rev     | 1.0;2.0                                       | long
          price   | 12;3.5                                        | decimal(18,2)
          zip     | '90210';'10001'                               | string
          a       | 1;'007'                                       | string
          version | '1.10';'1.20'                                 | string
          a       | 1;'n/a';true                                  | string
          a       | null                                          | string
          a       | '2026-03-02'                                  | date
          a       | '2026-03-02';'2026-02-30'                     | string
          a       | '01/02/2026'                                  | string
          a       | '2026-03-02 09:47:00+01';1772444820000        | timestamptz
          a       | '2026-03-02T09:47:00.123456789Z'              | timestamptz_ns
          a       | '2026-03-02T09:47'                            | timestamp
          a       | '2026-03-02T09:47';'2026-03-02T09:47+01:00'   | string
          seenAt  | 1772444820;1772444820123456                   | timestamptz
          seenAt  | 1772444820;0                                  | long
          a       | 1772444820                                    | long
          a       | [1,null];[];[2.5]                             | list<double>
          a       | {'2026-01':1};{'2026-02':2}                   | map<string,long>
          a       | {}                                            | map<string,string>
          """)
  void choosesATypeForAllValues(String name, String values, String type) throws IOException {
    String[] records =
        Stream.of(values.split(";"))
            .map(value -> "{'" + name + "':" + value + "}")
            .toArray(String[]::new);

    assertThat(settings(init(records))).contains(name + ": " + type);
  }

  @Test
  void nestsAndLeavesOutWhatNoTypeTakes() throws IOException {
    String yaml =
        init("{'items':[{'n':1,'odd':{}}],'mix':1}", "{'items':[{'s':'x','odd':2}],'mix':[]}");

    assertThat(settings(yaml))
        .containsSequence(
            "columns:", "items:", "list:", "struct:", "n: long", "s: string", "event-time:");
    assertThat(yaml).contains("# odd stays in _extra", "# mix stays in _extra");
  }

  @Test
  void namesThatDifferInCaseAreOneColumnUnlessARecordHasBoth() throws IOException {
    assertThat(settings(init("{'n':1}", "{'N':2.5}", "{'n':3}")))
        .containsSequence("columns:", "n: double", "event-time:");
    assertThat(settings(init("{'n':1,'N':'x','n_2':true}")))
        .containsSequence("n: long", "N_3:", "from: [N]", "type: string", "n_2: boolean");
  }

  @Test
  void oddNamesStayText() throws IOException {
    List<String> names =
        List.of(
            "${HOME}",
            "${A}.b",
            "$${",
            "a: b #c",
            "x\njob: rollup",
            "",
            " ",
            "<<",
            "null",
            "_file",
            "_extra",
            "\"\\",
            "é😀\u2028\u0085");
    Map<String, String> record = new LinkedHashMap<>();
    names.forEach(name -> record.put(name, "value of " + name));
    Path sample = write(Json.text(record));

    Outcome checked = check(cli().run("init", sample).exits(0).out(), sample).exits(0);

    JsonNode row = Json.parse(checked.out()).get("row");
    assertThat(row).map(JsonNode::asText).containsAll(record.values());
    assertThat(row.get("${HOME}").asText()).isEqualTo("value of ${HOME}");
    assertThat(row.get("_extra").isNull()).isTrue();
  }

  @Test
  void skipsBadLinesAndRefusesAnEmptySample() throws IOException {
    Outcome outcome =
        cli().run("init", write("[1]\n{\"a\":1}\n{\"a\":\"x\",\"a\":2}\n{\"a\":")).exits(0);

    assertThat(outcome.err()).contains("line 1", "line 3: a field is given twice", "line 4");
    assertThat(outcome.out()).contains("4 records, less 3", "a: long");
    for (String empty : List.of("", "\n", "[]", "{}", "oops")) {
      Outcome refused = cli().run("init", write(empty)).exits(1);
      assertThat(refused.err()).contains("Found no record");
      assertThat(refused.out()).isEmpty();
    }
  }

  @Test
  void looksAtTheStartOfALargeSample() {
    byte[] sample = ("{\"a\":1}\n".repeat(100_000) + "{\"a\":\"x\"}").getBytes(UTF_8);

    assertThat(cli().pipe(sample, "init", "-").exits(0).out())
        .contains("the first 100000 records", "a: long", "name: events");
  }
}
