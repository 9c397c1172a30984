package io.tidewater.jobs.pipeline.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.many.PipelineDefinition;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ViewFileTest {
  private static final String FILE =
      """
      name: revenue
      job: view
      table: {name: shop.revenue}
      view:
        query: |
          SELECT city, COUNT(*) AS n
          FROM shop.orders GROUP BY city
      """;

  static ViewFile read(String text) {
    return ((PipelineDefinition.View)
            PipelineDefinition.of(
                new PipelineText("v.yaml", text, Map.of(), Destination.THIS_PROCESS)))
        .file();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          source: {topics: [a]}       | source is not for a view      | name the input tables
          columns: {a: int}           | columns is not for a view     | columns of view.query
          event-time: {column: at}    | event-time is not for a view  | watermark
          upsert: {key: a}            | upsert is not for a view      | write job: upsert
          tables: [{table: {name: a}}]| tables is not for a view      | a file of its own
          publish: {freshness: 1h}    | judges records from Kafka     | the view's inputs
          """)
  void theOptionsOfOtherJobsAreRefused(String line, String cause, String remedy) {
    assertThatThrownBy(() -> read(FILE + line)).hasMessageContainingAll("v.yaml:8:", cause, remedy);
  }

  @Test
  void aMisspeltJobIsTheOnlyMistake() {
    assertThatExceptionOfType(InvalidPipelineException.class)
        .isThrownBy(() -> read(FILE.replace("job: view", "job: veiw")))
        .satisfies(e -> assertThat(e.problems()).singleElement().asString().contains("'view'"));
  }

  @Test
  void aMistakeInTheQueryHasTheFilesLine() {
    assertThat(read(FILE).mistakeIn(Option.VIEW_QUERY, 2, "wrong", "fix it"))
        .hasMessageStartingWith("v.yaml:7:");
    assertThat(read(FILE.replace("|", ">")).mistakeIn(Option.VIEW_QUERY, 1, "wrong", "fix it"))
        .hasMessageStartingWith("v.yaml:5:");
  }

  @Test
  void optionsMustNameTheColumnsOfTheResult() {
    ViewFile file =
        read(FILE.replace("revenue}", "revenue, partition-by: [\"day(city)\", citty]}"));
    assertThatThrownBy(
            () ->
                file.requireToFit(
                    List.of(Column.of("city", ColumnType.Simple.STRING)), Set.of("city")))
        .hasMessageContainingAll(
            "v.yaml:3:", "does not apply to a column of type string", "did you mean 'city'");
  }
}
