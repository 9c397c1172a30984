package io.tidewater.jobs.pipeline.yaml;

import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.assertOnly;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.problems;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.read;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.rollupWith;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RollupKind;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangeLogFileTest {
  @TempDir Path directory;

  private static final String SOURCE = "source: {topics: a, format: debezium-json}";

  @Test
  void mirrorsInLogOrderByDefault() {
    Pipeline pipeline = read(directory, with(SOURCE, "event-time:")).pipeline();

    assertThat(pipeline.source().format()).isEqualTo(Pipeline.Format.DEBEZIUM_JSON);
    assertThat(pipeline.target().rows().eventTime()).isEqualTo("_source_timestamp");
    assertThat(pipeline.target().rows().orderBy()).containsExactly("_source_position");
    assertThat(pipeline.target().rows().deletes())
        .isEqualTo(new RowShape.Deletes(RowShape.KeyFormat.JSON, null));
    assertThat(pipeline.target().rows().changeLog())
        .isEqualTo(
            new ChangeLog(
                ChangeLog.Use.MIRROR,
                ChangeLog.OnTruncate.STOP,
                List.of(),
                ChangeLog.UNAVAILABLE_VALUE));
  }

  @Test
  void anEventTimeDoesNotChangeTheOrder() {
    RowShape rows = rows(with(SOURCE));

    assertThat(rows.eventTime()).isEqualTo("at");
    assertThat(rows.orderBy()).containsExactly("_source_position");
  }

  @Test
  void readsEveryOption() {
    RowShape rows =
        rows(
            with(
                """
        source:
          topics: a
          format: Debezium-Avro
          schema-registry: {url: http://registry}
          on-truncate: apply
          log-restarts: [2026-04-01 02:00:00+02:00, 2026-03-01T00:00:00Z]
          unavailable-value: toast""",
                "upsert: {key: id, order-by: [_source_timestamp, _kafka_offset]}"));

    assertThat(rows.deletes()).isEqualTo(new RowShape.Deletes(RowShape.KeyFormat.AVRO, null));
    assertThat(rows.changeLog())
        .isEqualTo(
            new ChangeLog(
                ChangeLog.Use.MIRROR,
                ChangeLog.OnTruncate.APPLY,
                List.of(
                    Instant.parse("2026-03-01T00:00:00Z"), Instant.parse("2026-04-01T00:00:00Z")),
                "toast"));
  }

  @Test
  void theOtherJobsMayNameTheColumnsOfAChange() {
    Pipeline archive =
        read(
                directory,
                with(
                    SOURCE,
                    "job: ingest",
                    "upsert:",
                    "ingest: {dedupe-by: [id, _source_position]}",
                    "table: {name: a.b, partition-by: day(_source_timestamp)}"))
            .pipeline();
    Pipeline rollup =
        read(
                directory,
                rollupWith(
                    SOURCE,
                    "event-time:",
                    "rollup: {window: {tumbling: 1h}, group-by: _source_op, aggregates: {n: count()}}"))
            .pipeline();

    assertThat(archive.target().rows().changeLog())
        .extracting(ChangeLog::use)
        .isEqualTo(ChangeLog.Use.ARCHIVE);
    assertThat(archive.target().rows().key()).containsExactly("id", "_source_position");
    assertThat(archive.target().table().partitionBy())
        .containsExactly(new Pipeline.PartitionField("_source_timestamp", "day"));
    assertThat(rollup.target().rows().changeLog())
        .extracting(ChangeLog::use)
        .isEqualTo(ChangeLog.Use.COUNTED_CHANGES);
    assertThat(((RollupKind) rollup.target().kind()).spec().output())
        .contains(SystemColumns.SOURCE_OP);
  }

  @Test
  void otherFormatsLeaveThoseNamesToTheUser() {
    RowShape rows =
        rows(
            with(
                "columns: {id: int, at: timestamp, _source_op: string}",
                "upsert: {key: _source_op}"));

    assertThat(rows.changeLog()).isNull();
    assertThat(rows.key()).containsExactly("_source_op");
    assertOnly(
        problems(directory, with("event-time: {column: _source_timestamp}")),
        5,
        "not a top-level column",
        "");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      source: {topics: a, on-truncate: stop} | 3 | only for Debezium | debezium-json
      source: {topics: a, log-restarts: 2026-03-01T00:00:00Z} | 3 | only for Debezium | remove
      source: {topics: a, unavailable-value: x} | 3 | only for Debezium | remove
      source: {topics: a, format: debezium-json, on-truncate: aply} | 3 | known value | 'apply'
      source: {topics: a, format: debezium-json, log-restarts: 2026-03-01} | 3 | its zone | 00Z
      source: {topics: a, format: debezium-json, unavailable-value: ''} | 3 | empty | connector
      columns: {id: int, at: timestamp, _Source_Op: string} | 4 | Tidewater adds | from:
      upsert: {key: _source_position} | 6 | cannot be a key | your columns
      event-time: {column: _source_position} | 5 | must be a timestamp | timestamptz
      """)
  void oneMistakeGivesOneProblem(String block, int line, String cause, String suggestion) {
    assertOnly(problems(directory, with(SOURCE, block)), line, cause, suggestion);
  }

  @Test
  void aTruncateIsAppliedOnlyWhereItHasAVersion() {
    String source = "source: {topics: a, format: debezium-json, on-truncate: apply}";

    assertOnly(
        problems(
            directory, with(source, "upsert: {key: id, order-by: [_source_position, revision]}")),
        3,
        "upsert.order-by",
        "_source_");
    assertOnly(problems(directory, rollupWith(source)), 3, "only in an upsert", "stop or ignore");
  }

  private RowShape rows(String text) {
    return read(directory, text).pipeline().target().rows();
  }
}
