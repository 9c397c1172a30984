package io.tidewater.cli.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code check} on a file with many tables, as far as it needs no broker. */
@Tag("slow")
class CheckManyTablesTest {
  private static final String FILE =
      """
      name: p
      job: ingest
      source: {topic-pattern: 'in\\.(.+)'}
      event-time: {column: _kafka_timestamp}
      columns: {n: long}
      tables:
        - {topics: [in.web], table: {name: 'web.{field:type}'}}
        - {topics: [in.shop, in.web], when: {field: type, equals: sale}, table: {name: shop.sales}}
        - {topics: [in.shop], when: {field: type, equals: refund}, table: {name: shop.refunds}}
      """;

  @TempDir Path directory;

  @Test
  void showsWhatEachTableTakesAndWhatNoneDoes() throws IOException {
    String sample =
        """
        {"topic":"in.web","value":"{'type':'Page-View','n':1}"}
        {"topic":"in.web","value":"{'type':'sale','n':'x'}"}
        {"topic":"in.web","value":"{'type':'page_view','n':1}"}
        {"topic":"in.web","value":"{'n':1}"}
        {"topic":"in.shop","value":"{'type':'ping'}"}
        {"topic":"elsewhere","value":"{'type':'sale','n':1}"}
        {"topic":"in.shop","value":"{'type':'sale'}"}
        """
            .replace("'", "\\\"");

    Outcome all = check(FILE, sample, "--envelope").exits(1);

    assertThat(results(all))
        .containsExactly(
            "1 web.page_view row",
            "2 shop.sales dead",
            "2 web.sale dead",
            "3 null dead",
            "4 null dead",
            "5 null ignored",
            "6 null ignored",
            "7 shop.sales row");
    assertThat(all.out())
        .contains(
            "already taken", "names the table is missing", "no entry takes the topic elsewhere");
    assertThat(all.err().lines())
        .containsSubsequence(
            "Table shop.refunds: 0 records.",
            "Table shop.sales: 2 records: row 1, dead 1.",
            "  Warning: No record fills the column n. No value was found at n.",
            "Table web.page_view: 1 record: row 1.",
            "No table: 4 records: ignored 2, dead 2.");
    assertThat(results(check(FILE, sample, "--envelope", "--table", "web.page_view").exits(0)))
        .containsExactly("1 web.page_view row");
    assertThat(check(FILE, sample, "--envelope", "--table", "shop.sale").exits(2).err())
        .contains("Did you mean shop.sales?");
    assertThat(directory.resolve("home")).doesNotExist();
  }

  @Test
  void aPatternNeedsTheSamplesTopic() throws IOException {
    String sample = "{\"type\":\"refund\",\"n\":1}";

    assertThat(check(FILE, sample).exits(2).err()).contains("say with --topic");
    assertThat(check(FILE, sample, "--topic", "in.other").exits(2).err())
        .contains("no entry takes it");
    assertThat(results(check(FILE, sample, "--topic", "in.shop").exits(0)))
        .containsExactly("1 shop.refunds row");
  }

  @Test
  void listsTheWrongExpressionsOfEveryEntry() throws IOException {
    String wrong =
        FILE.replace("{topics: [in.web],", "{where: n + 1, topics: [in.web],")
            .replace("{topics: [in.shop],", "{where: NOT n, topics: [in.shop],");

    assertThat(check(wrong, "").exits(2).err()).contains("p.yaml:7: where", "p.yaml:9: where");
  }

  private static List<String> results(Outcome outcome) {
    return outcome.lines().stream()
        .map(Json::parse)
        .map(
            line ->
                line.path("record")
                    + " "
                    + line.path("table").asText()
                    + " "
                    + line.path("result").asText())
        .toList();
  }

  private Outcome check(String yaml, String sample, Object... options) throws IOException {
    Path file = Files.writeString(directory.resolve("p.yaml"), yaml);
    Path records = Files.writeString(directory.resolve("sample.jsonl"), sample);
    return new Cli(directory.resolve("home"))
        .run(
            Stream.concat(Stream.of("check", file, "--sample", records), Stream.of(options))
                .toArray());
  }
}
