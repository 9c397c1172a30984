package io.tidewater.jobs.pipeline.yaml;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.decoding.DecodingFingerprint;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.RecordedUpdates;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.table.columns.RowColumns;
import io.tidewater.sinks.model.VersionsColumn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartialFileTest {
  private static final String PARTIAL = "upsert: {key: id, order-by: revision, partial: true}";
  private static final String COLUMNS =
      "columns: {id: string, revision: long, at: timestamptz, a: int, b: int, %s}";

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "c: {type: int, expr: a + 1}",
        "c: {type: string, expr: 'id || CAST(a AS STRING)'}, d: {type: string, expr: 'c || id'}",
        "c: {type: long, expr: revision + _kafka_offset}",
        "r: {type: int, required: true}, c: {type: long, expr: r + revision}"
      })
  void anExpressionThatFollowsTheMergedRowIsAllowed(String columns) {
    assertThat(
            PipelineTexts.read(
                    directory,
                    PipelineTexts.with(PARTIAL, COLUMNS.formatted(columns), "where: id <> 'test'"))
                .pipeline()
                .target()
                .rows()
                .isPartial())
        .isTrue();
  }

  @Test
  void aVersionMayBeComputedFromFieldsThatAreNotStored() {
    String columns =
        "columns: {id: string, revision: long, x: {type: timestamptz, store: %s}, y: {type: timestamptz, store: %<s}, at: {type: timestamptz, expr: 'COALESCE(x, y)'}}";

    assertThat(
            PipelineTexts.read(directory, PipelineTexts.with(PARTIAL, columns.formatted(false)))
                .pipeline()
                .target()
                .rows()
                .isPartial())
        .isTrue();
    assertRefused(4, "different records", columns.formatted(true));
  }

  @Test
  void whatCouldNotStayRightIsRefusedAtItsLine() {
    assertRefused(4, "different records", COLUMNS.formatted("c: {type: int, expr: a + b}"));
    assertRefused(4, "different records", COLUMNS.formatted("c: {type: long, expr: a + revision}"));
    assertRefused(
        4,
        "different records",
        COLUMNS.formatted("h: {type: int, expr: a, store: false}, c: {type: int, expr: h + b}"));
    assertRefused(8, "only key columns", "where: price > 0");
    assertRefused(6, "_versions", COLUMNS.formatted("_versions: int"));
    assertRefused(
        8, "the rest of", COLUMNS.formatted("c: {type: int, from: to.c}"), "unknown-fields: add");
    assertRefused(
        3,
        "truncate",
        "source: {topics: [t], format: debezium-json, on-truncate: apply}",
        "upsert: {key: id, partial: true}");
  }

  @Test
  void aTableStaysPartialUntilItsFileSaysOtherwise() throws IOException {
    try (InMemoryCatalog catalog = new InMemoryCatalog()) {
      catalog.initialize("memory", Map.of());
      Table table = TableSetup.plan(pipeline(""), catalog).apply();
      String whole = fingerprint("", table);
      assertThat(fingerprint(", partial: false", table)).isEqualTo(whole);
      assertThat(fingerprint(", partial: true", table)).isNotEqualTo(whole);
      assertThat(TableSetup.plan(pipeline(", partial: false"), catalog).changes()).isEmpty();

      table = TableSetup.plan(pipeline(", partial: true"), catalog).apply();
      table.updateSchema().addColumn(VersionsColumn.NAME, Types.BinaryType.get()).commit();

      assertThat(fingerprint("", table)).isEqualTo(whole);
      assertThat(RecordedUpdates.switchedAt(table)).isPresent();
      assertThat(TableSetup.plan(pipeline(", partial: true"), catalog).changes()).isEmpty();
      assertThat(TableSetup.plan(pipeline(""), catalog).differences())
          .singleElement()
          .asString()
          .contains("upsert.partial: true");
      TableSetup.plan(pipeline(", partial: false"), catalog).apply();
      assertThat(TableSetup.plan(pipeline(""), catalog).differences()).isEmpty();
    }
  }

  private String fingerprint(String option, Table table) {
    Pipeline pipeline = pipeline(option);
    return DecodingFingerprint.of(pipeline, RowColumns.of(pipeline, table).shape(), table);
  }

  private Pipeline pipeline(String option) {
    return PipelineTexts.read(directory, PipelineTexts.with("upsert: {key: id" + option + "}"))
        .pipeline();
  }

  private void assertRefused(int line, String cause, String... blocks) {
    String text =
        PipelineTexts.with(
            Stream.concat(Stream.of(PARTIAL), Stream.of(blocks)).toArray(String[]::new));
    PipelineTexts.assertOnly(PipelineTexts.problems(directory, text), line, cause, "");
  }
}
