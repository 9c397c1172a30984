package io.tidewater.operators.internal.deadletters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.json.JsonFormat;
import io.tidewater.watermarks.FutureGuard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Summaries of the reasons that the real decoder gives, for a shape with no private fields. */
class ReasonSummaryTest {
  private static final ColumnType ITEM =
      new ColumnType.Struct(List.of(new ColumnType.Field("price", Simple.LONG)));
  private static final RecordFormat FORMAT =
      new JsonFormat(
          new RowShape(
              List.of(
                  Column.of("revision", Simple.LONG),
                  Column.of("at", Simple.TIMESTAMPTZ),
                  Column.of("amount", new ColumnType.Decimal(5, 2)),
                  Column.of("items", new ColumnType.ListOf(ITEM)),
                  Column.of("scores", new ColumnType.MapOf(Simple.STRING, Simple.INT)),
                  new Column("years", Simple.INT, List.of("buyer", "age")),
                  Column.of("colour", Simple.STRING)
                      .with(
                          new ColumnOptions(null, null, null, null, null, List.of("red"), false))),
              RowShape.UnknownFields.REJECT,
              "at",
              List.of(),
              List.of(),
              Set.of(),
              null),
          new FutureGuard(Duration.ofHours(1)));
  private static final ReasonSummary SUMMARY = ReasonSummary.of(FORMAT);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"revision": "soon"}                | {"REVISION": "a\\": negative"}          | revision: expected a long: it is not a number
          {"revision": []}                    | {"revision": [7]}                       | revision: expected a long, found an array
          {"items": 7}                        | {"items": true}                         | items: expected an array
          {"items": [{"price": 1.5}]}         | {"items": [{}, {"price": 2.5}]}         | items[].price: expected a long: it has a fraction
          {"scores": {"ann@example.com": []}} | {"scores": {"negative": []}}            | scores.*: expected an int, found an array
          {"buyer": {"age": 3000000000}}      | {"buyer": {"age": -3000000000}}         | buyer.age: expected an int: it is out of range
          {"amount": 1000}                    | {"amount": 99999}                       | amount: expected a decimal: it is out of range
          {"at": "2020-02-30T00:00:00Z"}      | {"at": "2021-04-31T00:00:00Z"}          | at: expected a timestamptz: there is no such date
          {"ann": 1}                          | {"bob smith": 2}                        | ...: no column takes this field, and unknown-fields is reject
          ann                                 | {"revision": 1, "at": bob}              | invalid JSON
          {"at": 1600000000, "colour": "ann"} | {"at": 1600000000, "colour": "negative"} | colour: it is not among the allowed values
          """)
  void recordsWithTheSameFaultHaveOneSummary(String one, String other, String summary) {
    assertThat(SUMMARY.summarize(reasonOf(one))).isEqualTo(summary);
    assertThat(SUMMARY.summarize(reasonOf(other))).isEqualTo(summary);
  }

  @Test
  void nothingOfAValueOrANameIsLeftWhateverItContains() {
    List<String> pieces =
        List.of("zq", "4711", "\\\"", ": ", ".", " ", "[", "]", ", found ", "\\n", "at", "(", "é");
    List<String> records =
        List.of(
            "{\"revision\": \"x%s\"}",
            "{\"at\": \"x%s\"}",
            "{\"at\": 1600000000, \"colour\": \"x%s\"}",
            "{\"scores\": {\"%1$s\": \"x%1$s\"}}",
            "{\"items\": [{\"x%s\": 1}], \"revision\": []}",
            "{\"x%s\": 1}",
            "{\"revision\": x%s}");
    Random random = new Random(10);
    for (int round = 0; round < 5_000; round++) {
      StringBuilder data = new StringBuilder();
      random.ints(8, 0, pieces.size()).forEach(index -> data.append(pieces.get(index)));
      String reason = reasonOf(records.get(round % records.size()).formatted(data));
      assertThat(SUMMARY.summarize(reason)).as(reason).doesNotContain("zq", "4711", "é", "\n");
    }
  }

  @Test
  void aReasonFromAUsersOwnFormatKeepsOnlyKnownWords() {
    assertThat(SUMMARY.summarize("revision: the value ann@example.com 4711\nis too large"))
        .isEqualTo("revision: the value ... is too large");
  }

  @Test
  void theWordsOfTheDecodersReasonsAreKnown() throws IOException {
    Pattern reason = Pattern.compile("new BadValueException\\(\\s*\"([^\"\\\\]*)\"");
    Set<String> words = new TreeSet<>();
    try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        reason
            .matcher(Files.readString(file))
            .results()
            .flatMap(text -> Stream.of(text.group(1).split("[ ,;:()]+", -1)))
            .filter(word -> word.matches("[a-z]+"))
            .forEach(words::add);
      }
    }
    assertThat(words).hasSizeGreaterThan(100);
    assertThat(words.stream().filter(word -> !ReasonWords.contains(word)))
        .as("words to add to ReasonWords")
        .isEmpty();
  }

  private static String reasonOf(String json) {
    var record =
        new KafkaRecord("orders", 0, 0, 0, System.currentTimeMillis(), null, json.getBytes(UTF_8));
    return ((Decoded.Dead) FORMAT.newDecoder().decode(record)).reason();
  }
}
