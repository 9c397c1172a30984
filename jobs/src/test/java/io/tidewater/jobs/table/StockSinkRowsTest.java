package io.tidewater.jobs.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import org.apache.iceberg.Table;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StockSinkRowsTest extends CatalogFixture {
  private static final String INGEST =
      """
      name: orders
      job: ingest
      source: {topics: [orders], start: %s}
      columns: {id: string, at: timestamptz}
      event-time: {column: at}
      table: {name: shop.orders}
      """;

  @ParameterizedTest
  @CsvSource({"flink.job-id, Flink sink", "kafka.connect.commit-id, Kafka Connect sink"})
  void anIngestDoesNotAppendThemAgain(String summaryKey, String writer) {
    Pipeline earliest = startingAt("earliest");
    TableSetup.plan(earliest, catalog()).apply();
    Table table = catalog().loadTable(ORDERS);
    table.newAppend().commit();
    assertThat(StockSinkRows.differences(earliest, catalog())).isEmpty();

    table.newAppend().set(summaryKey, "1").commit();
    table.newAppend().commit();

    assertThat(StockSinkRows.differences(earliest, catalog()))
        .singleElement()
        .asString()
        .contains(writer);
    assertThat(StockSinkRows.differences(startingAt("latest"), catalog())).isEmpty();
  }

  private Pipeline startingAt(String start) {
    return PipelineTexts.read(home, INGEST.formatted(start)).pipeline();
  }
}
