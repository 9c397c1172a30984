package io.tidewater.jobs.pipeline.yaml;

import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.assertOnly;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.problems;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.read;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.rollupWith;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.with;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RowShape;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PrivacyFileTest {
  @TempDir Path directory;

  private static final String COLUMNS = "columns: {id: string, at: timestamptz, email: string, ";

  @Test
  void tokenisesAndDrops() {
    String text =
        with(
            COLUMNS
                + "tax: {type: string, from: person.tax, required: true}, card: struct<expiry:date>}",
            "upsert: {key: email, delete-when: {field: ssn, equals: none}}",
            "table: {name: a.b, partition-by: bucket(4, email)}",
            "privacy: {tokenize: email, drop: [ssn, tax, card.number, [a, b.c]]}");

    PipelineFile file =
        PipelineFile.read(write(directory, text), Map.of("TIDEWATER_SECRET", "key"));

    RowShape rows = file.pipeline().target().rows();
    assertThat(rows.columns())
        .extracting(Column::name, column -> column.options().tokenized())
        .containsExactly(
            tuple("id", false), tuple("at", false), tuple("email", true), tuple("card", false));
    assertThat(rows.required()).isEmpty();
    assertThat(rows.privacy().dropped())
        .isEqualTo(
            List.of(
                List.of("ssn"),
                List.of("person", "tax"),
                List.of("person.tax"),
                List.of("card", "number"),
                List.of("card.number"),
                List.of("a", "b.c"),
                List.of("a.b.c")));
    assertThat(rows.privacy().secret()).isEqualTo("key");
    assertThat(file.advice()).isEmpty();
  }

  @Test
  void aTokenMayStandInForADroppedField() {
    RowShape rows =
        read(
                directory,
                with(
                    COLUMNS + "token: {type: string, from: phone}}",
                    "privacy: {tokenize: token, drop: phone}"))
            .pipeline()
            .target()
            .rows();

    assertThat(rows.columns().get(3).options().tokenized()).isTrue();
    assertThat(rows.privacy().dropped()).isEmpty();
  }

  @Test
  void aMissingSecretOrALikelySlipIsAdvice() {
    PipelineFile file =
        read(directory, with(COLUMNS + "}", "privacy:\n  tokenize: id\n  drop: emial"));

    assertThat(file.pipeline().target().rows().privacy().secret()).isEmpty();
    assertOnly(file.advice().subList(1, 2), 9, "TIDEWATER_SECRET", "never changes");
    assertOnly(file.advice().subList(2, 3), 10, "'emial' is not a column", "did you mean 'email'");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      c: int | tokenize: c | a token is a string | make the column a string
      c: list<string> | tokenize: c | cannot be tokenised | from:
      c: int | tokenize: emial | not a top-level column | did you mean 'email'
      c: int | tokenize: _kafka_topic | Tidewater adds | your columns
      c: int | tokenize: email, drop: email | is dropped | do not drop
      c: int | drop: a..b | empty field name | address.city
      c: {type: string, from: EMAIL} | tokenize: email | 'c' would read in clear | privacy.tokenize
      c: {type: string, from: email} | drop: email | 'c' would read in clear | privacy.drop
      c: {type: string, from: card.number} | drop: Card | 'c' would read in clear | privacy.drop
      c: struct<Number:string> | drop: c.number | 'c' would read in clear | cannot hold
      c: map<string,long> | drop: c.number | 'c' would read in clear | cannot hold
      c: list<struct<n:int>> | drop: c.n | 'c' would read in clear | cannot hold
      c: string | drop: c.number | 'c' would read in clear | remove that column
      c: struct<n:string>, t: {type: string, from: c.n} | tokenize: t | 'c' would read | cannot hold
      t: {type: string, from: c.n} | tokenize: t, drop: c | lies in | one by one
      """)
  void oneMistakeGivesOneProblem(String column, String privacy, String cause, String suggestion) {
    assertOnly(
        problems(directory, with(COLUMNS + column + "}", "privacy: {" + privacy + "}")),
        8,
        cause,
        suggestion);
  }

  @ParameterizedTest
  @ValueSource(strings = {COLUMNS + "}", "columns:"})
  void whatShapesTheTableIsNotDropped(String columns) {
    String source = "source: {topics: a, format: debezium-json}";
    String drop = "privacy: {drop: email}";
    String order = "upsert: {key: id, order-by: email}";

    assertOnly(
        problems(directory, with(source, columns, "privacy: {drop: at}")), 5, "is dropped", "");
    assertOnly(
        problems(directory, with(source, columns, "privacy: {drop: id}")), 6, "is dropped", "");
    assertOnly(
        problems(directory, rollupWith(source, columns, "privacy: {drop: id}")),
        8,
        "is dropped",
        "");
    assertOnly(problems(directory, with(source, columns, drop, order)), 6, "is dropped", "");
    assertOnly(
        problems(directory, with(source, columns, drop, "table: {name: a.b, partition-by: email}")),
        7,
        "is dropped",
        "");
    assertOnly(
        problems(directory, with(source, columns, "privacy: {tokenize: email}", order)),
        6,
        "tokens have no order",
        "");
  }
}
