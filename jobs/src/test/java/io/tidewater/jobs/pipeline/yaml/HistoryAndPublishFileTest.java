package io.tidewater.jobs.pipeline.yaml;

import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.assertOnly;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.problems;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.read;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.HistoryKind;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.sinks.History;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HistoryAndPublishFileTest {
  @TempDir Path directory;

  @Test
  void aHistoryOrdersByTimeAndThenAsItIsTold() {
    Pipeline pipeline =
        read(
                directory,
                history(
                    "history: {key: id, track: price, order-by: revision}",
                    "table: {name: a.b, partition-by: day(valid_from)}"))
            .pipeline();
    assertThat(pipeline.target().kind())
        .isEqualTo(new HistoryKind(List.of("price"), "a.b_changes"));
    assertThat(pipeline.target().rows().orderBy()).containsExactly("at", "revision");
    assertThat(pipeline.target().rows().rowKey()).containsExactly("id", History.CHANGED_AT);
    assertThat(SystemColumns.HISTORY)
        .map(Column::name)
        .containsExactly(History.CHANGE, History.CHANGED_AT);
  }

  @Test
  void everyCheckIsRead() {
    String block =
        "publish: {max-dead-share: 1%, max-null-share: {price: 0}, row-count: {min: 20%, max: 5}, freshness: 15m, min-records: 10}";
    assertThat(read(directory, with(block)).pipeline().target().publish())
        .isEqualTo(
            new Pipeline.Publish(
                0.01,
                Map.of("price", 0.0),
                new Pipeline.RowCount(0.2, 5),
                Duration.ofMinutes(15),
                10));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      history: {track: price} | 8 | history.key is missing | key:
      history: {key: id, track: prise} | 8 | not a top-level column | price
      history: {key: id, track: id} | 8 | is in the key | remove it
      history: {key: id, changes-table: shop.orders} | 8 | own table | table of their own
      columns: {id: string, at: timestamptz, Valid_From: date} | 4 | clashes | from: Valid_From
      table: {name: a.b, sort-by: _change} | 7 | not a column of the history's table | id
      publish: {max-null-share: {prise: 1%}} | 9 | not a column of the history's table | price
      publish: {max-null-share: {price: 5}} | 9 | not a share | 5%
      publish: {max-null-share: 5%} | 9 | must be a map | amount: 0%
      publish: {row-count: {max: 0.5}} | 9 | not a multiple | 500%
      publish: {freshnes: 1m} | 9 | unknown option | freshness
      """)
  void aMistakeIsNamed(String block, int line, String cause, String suggestion) {
    assertOnly(problems(directory, history(block)), line, cause, suggestion);
  }

  private static String history(String... blocks) {
    return with(
        Stream.concat(Stream.of("job: history", "upsert:", "history: {key: id}"), Stream.of(blocks))
            .toArray(String[]::new));
  }
}
