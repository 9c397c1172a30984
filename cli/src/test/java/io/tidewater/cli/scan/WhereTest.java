package io.tidewater.cli.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class WhereTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir static Path directory;
  @AutoClose static TestPipeline pipeline;

  @BeforeAll
  static void fillTable() {
    pipeline =
        new TestPipeline(BROKER, directory, 1)
            .appending()
            .with(
                "columns",
                "{id: string, n: int, price: 'decimal(9,2)', ratio: double, paid: boolean, day: date, 'the note': string, home: 'struct<city: string>', tags: list<string>, counts: 'map<string,int>', share: float, hour: time, raw: binary, at: timestamptz}")
            .withTable("partition-by: ['bucket(4, price)', day(at), 'the note']");
    pipeline.send(
        0,
        "{\"id\":\"a\",\"share\":0.1,\"hour\":\"09:47:00.000001\",\"raw\":\"AQI=\",\"n\":1,\"price\":1.5,\"ratio\":0.1,\"paid\":true,\"day\":\"2020-01-01\",\"the note\":\"it's\",\"home\":{\"city\":\"Oslo\"},\"at\":\"2020-03-01T10:00:00Z\"}",
        "{\"id\":\"ab\",\"tags\":[\"x\"],\"counts\":{\"k\":2},\"n\":-2,\"price\":20,\"ratio\":2,\"paid\":false,\"home\":{},\"at\":\"2020-03-02T00:00:00Z\"}",
        "{\"id\":\"nulls\",\"at\":\"2020-03-03T10:00:00Z\"}");
    pipeline.catchUp();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      n < 1 | ab
      n != 1 | ab
      NOT (n >= 1) | ab
      n not in (1, 3) | ab
      n <= 99999999999 | a ab
      n is null or n=-2 | ab nulls
      not (n = 1 and id = 'a') | ab nulls
      id = 'nulls' or n = 1 and not paid | nulls
      price = 1.5 | a
      price in (20, 7) | ab
      price between 1 and 1.50 | a
      ratio = 0.1 | a
      paid | a
      paid = false | ab
      day >= '2020-01-01' | a
      at >= '2020-03-02' | ab nulls
      at < '2020-03-02T01:00:00+01:00' | a
      "the note" = 'it''s' | a
      home.city like 'Os%' | a
      id like 'a%' | a ab
      id not like 'a%' | nulls
      home.city is null | ab nulls
      "the note" like 'it%' or n < 0 | a ab
      id like 'a_%' or id like 'n%' | nulls
      id like '%b' or id like '_' | a ab
      n < 1.5 and n * 2 == -4 | ab
      tags is null and UPPER(home.city) = 'OSLO' | a
      share = 0.1 and hour = '09:47:00.000001' and raw = 'AQI=' | a
      tags[1] = 'x' and counts['k'] = 2 | ab
      at between '2020-03-01 10:00' and '2020-03-02' | a ab
      """)
  void aConditionMeansWhatItDoesInSql(String condition, String ids) {
    assertThat(pipeline.cells("id", "--where", condition)).containsExactly(ids.split(" ", -1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      nope = 1 | the table has id, n
      id = a | single quotes
      day = 2020-01-01 | single quotes
      day = '2020-13-01' | not a value of column day
      n = null | IS NULL
      (n = 1 | Encountered the end
      n = 1 n | is not valid
      n + 1 | a boolean is needed
      tags.element = 'x' | is not valid
      tags = 'x' | is not valid
      at < now() | reads the clock
      `` | is empty
      """)
  void aBadConditionIsExplained(String condition, String said) {
    assertThat(pipeline.command("scan", "--where", condition).exits(2).err()).contains(said);
  }

  @Test
  void aUuidIsFoundInAFileWithBothHalvesOfTheRange(@TempDir Path other) {
    List<String> ids =
        Stream.of("0", "7", "f")
            .map(digit -> digit + "0000000-0000-4000-8000-000000000000")
            .toList();
    try (TestPipeline uuids =
        new TestPipeline(BROKER, other, 1)
            .appending()
            .with("columns", "{id: uuid, at: timestamptz}")) {
      uuids.send(
          0,
          ids.stream()
              .map(id -> Json.text(Map.of("id", id, "at", "2020-03-01T10:00:00Z")))
              .toArray(String[]::new));
      uuids.catchUp();
      ids.forEach(
          id -> assertThat(uuids.cells("id", "--where", "id = '" + id + "'")).containsExactly(id));
    }
  }

  @Test
  void aFailureOnARowIsReported() {
    assertThat(pipeline.command("scan", "--where", "1 / (n - 1) = 0").exits(1).err())
        .contains("division by zero");
  }

  @Test
  void nestingIsLimited() {
    assertThat(pipeline.command("scan", "--where", "(".repeat(100_000)).exits(2).err())
        .contains("more than 200");
  }

  @Test
  void aLimitCountsTheRowsThatPass() {
    assertThat(pipeline.cells("id", "--limit", 2)).hasSize(2);
    assertThat(pipeline.cells("id", "--limit", 1, "--where", "n is null")).containsExactly("nulls");
    assertThat(pipeline.cells("id", "--limit", 0)).isEmpty();
    pipeline.command("scan", "--limit", -1).exits(2);
  }
}
