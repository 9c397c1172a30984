package io.tidewater.jobs.pipeline.yaml;

import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.assertOnly;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.problems;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.read;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.with;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.write;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.values.Problem;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.RowShape;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnOptionsFileTest {
  @TempDir Path directory;

  @Test
  void readsEveryOption() {
    RowShape rows =
        rows(
            "a: {type: timestamptz, format: 'MMM d, yyyy HH:mm', zone: Europe/Oslo, required: false}",
            "b: {type: decimal(12,2), format: Base64, min: 9, max: 10.50, required: True}",
            "c: {type: string, from: x.y, allowed: [new, 'a, b', 007], min: }",
            "d: {type: struct, fields: {min: int, unit: string}, required: true}",
            "e: {list: int, required: true}");

    assertThat(rows.required()).containsExactlyInAnyOrder("b", "d", "e");
    assertThat(rows.columns().subList(2, 7))
        .extracting(Column::options)
        .containsExactly(
            new ColumnOptions(
                "MMM d, yyyy HH:mm", null, ZoneId.of("Europe/Oslo"), null, null, List.of(), false),
            new ColumnOptions("base64", null, null, "9", "10.50", List.of(), false),
            new ColumnOptions(null, null, null, null, null, List.of("new", "a, b", "007"), false),
            ColumnOptions.NONE,
            ColumnOptions.NONE);
  }

  @Test
  void aBoundIsInTheColumnsZone() {
    String column =
        "c: {type: timestamptz, zone: Asia/Tokyo, min: 2026-03-02T08:00:00, max: 2026-03-02T00:00:00Z}";

    assertThat(rows(column).columns().get(2).options().min()).isEqualTo("2026-03-02T08:00:00");
    assertOnly(
        problems(directory, file(column.replace("Asia/Tokyo", "UTC"))), 7, "above max", "swap");
  }

  @ParameterizedTest
  @CsvSource({
    "days,DAYS",
    "s,SECONDS",
    "Seconds,SECONDS",
    "ms,MILLIS",
    "milliseconds,MILLIS",
    "us,MICROS",
    "micros,MICROS",
    "ns,NANOS"
  })
  void readsUnits(String word, ColumnOptions.Unit unit) {
    assertThat(rows("c: {type: timestamptz, unit: " + word + "}").columns().get(2).options().unit())
        .isEqualTo(unit);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {type: string, format: yyyy} | does not apply to a column of type string | decimals
      {type: date, format: '{d}'} | not a format | DateTimeFormatter
      {type: decimal(9,2), format: hex} | not a format | base64
      {type: date, format: yyyy-MM-dd, EEE} | not an option | quotes
      {type: date, format: yyyy-mm-dd} | not a format of the type date | letter case
      {type: timestamp, format: 'yyyy-MM-dd hh:mm'} | not a format | HH:mm
      {type: time, unit: days} | cannot count a time | seconds
      {type: string, min: a} | does not apply | numbers
      {type: double, min: NaN} | 'NaN' is no | write
      {type: long, unit: ms} | does not apply | timestamps
      {type: date, unit: milis} | not a known unit | did you mean 'millis'
      {type: time, zone: UTC} | does not apply | timestamps
      {type: timestamptz, zone: Europe/Olso} | known time zone | did you mean 'Europe/Oslo'
      {type: int, required: yes} | not a known value | true or false
      {type: int, requried: true} | not an option | did you mean 'required'
      {type: int, min: 1.5} | not a value of the column's type | an int
      {type: int, max: 1,000} | not an option | comma
      {type: int, min: 10, max: 9} | above max, '9' | swap
      {type: date, min: 2026-03-02, max: 2026-03-01} | above max | swap
      {type: boolean, min: false} | does not apply | numbers
      {type: list, element: int, allowed: [1]} | type list | not nested
      {type: int, allowed: []} | is empty | allowed:
      {type: int, allowed: [1, x]} | 'x' is not a value | an int
      {type: int, allowed: [1, null]} | has no value | an int
      {struct: {a: {type: int, min: 1}}} | top-level column | from:
      """)
  void oneMistakeGivesOneProblem(String column, String cause, String suggestion) {
    assertOnly(problems(directory, file("c: " + column)), 7, cause, suggestion);
  }

  @Test
  void aMistakeDoesNotShowAVariable() {
    List<Problem> problems =
        problems(write(directory, file("c: {type: int, min: '${LOW}'}")), Map.of("LOW", "hunter2"));

    assertOnly(problems, 7, "${LOW}", "an int");
    assertThat(problems.toString()).doesNotContain("hunter2");
  }

  private RowShape rows(String... columns) {
    return read(directory, file(columns)).pipeline().target().rows();
  }

  private static String file(String... columns) {
    return with("columns:\n  id: int\n  at: timestamp\n  " + String.join("\n  ", columns));
  }
}
