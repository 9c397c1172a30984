package io.tidewater.jobs.pipeline.yaml;

import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.assertOnly;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.problems;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.read;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.rollupWith;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.with;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a pipeline file may and may not have a variant. */
class VariantFileTest {
  private static final String COLUMNS = "columns: {id: string, at: timestamptz, v: %s}";
  private static final String ON_TWO = "table: {name: a.b, format-version: 2}";

  @TempDir Path directory;

  @ParameterizedTest(name = "{0} {1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          variant | upsert: {key: v} | 6 | variant, which cannot be a key | lift a field
          variant | upsert: {key: id, order-by: v} | 6 | variant, which has no order | lift a field
          variant | table: {name: a.b, sort-by: v} | 7 | variant, which has no order | lift a field
          variant | table: {name: a.b, partition-by: v} | 7 | cannot partition | lift a field
          variant | event-time: {column: v} | 5 | is of type variant | timestamp
          variant | privacy: {tokenize: v} | 8 | cannot be tokenised | lift a field
          variant | table: {name: a.b, format-version: 2} | 4 | needs table.format-version 3 | use format-version 3
          list<variant> | table: {name: a.b, format-version: 2} | 4 | has a variant | _extra
          variant | where: "PARSE_JSON(id) IS NULL" | 8 | rounds long numbers | leave it out
          'map<variant,int>' | name: a | 4 | keys are variants | map<string,long>
          jsonb | name: a | 4 | is not a known type | variant
          {type: variant, format: iso} | name: a | 4 | is not a format | use json
          {type: variant, allowed: [1]} | name: a | 4 | does not apply | remove it
          {type: variant, from-header: h} | name: a | 4 | does not apply | remove it
          {type: variant, format: json} | privacy: {drop: v.ssn} | 8 | would read in clear | privacy.drop
          {type: variant, from-key: true} | privacy: {drop: ssn} | 8 | would read in clear | privacy.drop
          {type: variant, from-key: k} | privacy: {drop: k.ssn} | 8 | would read in clear | privacy.drop
          {type: variant, from: p.q} | privacy: {drop: P} | 8 | would read in clear | privacy.drop
          """)
  void refuses(String type, String block, int line, String cause, String remedy) {
    assertOnly(problems(directory, with(COLUMNS.formatted(type), block)), line, cause, remedy);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "group-by: v, aggregates: {n: count()}",
        "dedupe-by: v, aggregates: {n: count()}",
        "aggregates: {n: max(v)}",
        "aggregates: {n: count_distinct(v)}"
      })
  void aRollupCanOnlyCountIt(String options) {
    String text =
        rollupWith(
            COLUMNS.formatted("variant"),
            "rollup: {window: {tumbling: 1h}, %s}".formatted(options));

    assertOnly(problems(directory, text), 8, "is of type variant", "lift a field");
  }

  @Test
  void oneThatIsNotStoredNeedsNoFormat() {
    String text =
        with(COLUMNS.formatted("{type: variant, store: false}"), ON_TWO, "where: v IS NULL");

    assertThat(read(directory, text).pipeline().target().rows().columns()).hasSize(2);
  }
}
