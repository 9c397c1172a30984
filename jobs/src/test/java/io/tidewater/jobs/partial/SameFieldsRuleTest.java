package io.tidewater.jobs.partial;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.jobs.table.columns.RowColumns;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.sinks.SourceRule;
import io.tidewater.streams.internal.fields.SameFieldsRule;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When a row of the topic {@code a} may be replaced by a record of {@code b}. */
class SameFieldsRuleTest {
  @TempDir Path directory;

  @Test
  void aTopicThatNeverHasTheOthersFieldIsStopped() throws IOException {
    assertThat(objection(List.of("'amount':1,'status':'x'"), List.of("'status':'y'")))
        .contains(
            "The records of b lack amount, which those of a have",
            "upsert.partial: true",
            "upsert.partial: false");
    assertThat(
            objection(
                List.of("'amount':1", "'status':'x'"), Collections.nCopies(20, "'status':'y'")))
        .contains("lack amount");
  }

  @Test
  void aFieldThatIsLeftOutNowAndThenIsNoObjection() throws IOException {
    assertThat(objection(List.of("'amount':1"), List.of("'status':'y'", "'amount':2"))).isEmpty();
    assertThat(
            objection(List.of("'amount':1,'status':'x'", "'status':'x'"), List.of("'status':'y'")))
        .isEmpty();
    assertThat(
            objection(
                List.of("'amount':1,'status':'x'", "'status':'x'", "'status':'x'"),
                Collections.nCopies(50, "'status':'y'")))
        .isEmpty();
  }

  @Test
  void norIsANullThatIsSentOrAFieldWithoutAColumn() throws IOException {
    assertThat(objection(List.of("'amount':1"), List.of("'amount':null"))).isEmpty();
    assertThat(objection(List.of("'amount':null,'status':'x','other':1"), List.of("'status':'y'")))
        .isEmpty();
  }

  @Test
  void deletesAndTheRecordsOfOtherTablesSayNothing() throws IOException {
    assertThat(objection(List.of("'amount':1"), List.of("'op':'delete'"))).isEmpty();
    assertThat(
            objection(
                List.of("'t':1,'amount':1"),
                List.of("'t':1,'status':'y'", "'t':2,'amount':1"),
                "when: {field: t, equals: 1}"))
        .contains("lack amount");
  }

  @Test
  void aFileThatSaysWhatIsMeantHasNoRule() throws IOException {
    for (String block :
        List.of(
            "upsert: {key: id, partial: false}",
            "upsert: {key: id, partial: true}",
            "source: {topics: [a]}")) {
      Optional<SourceRule> rule =
          withTable(
              (pipeline, table) ->
                  WholeRowGuard.of(pipeline, RowColumns.of(pipeline, table), new Loaded(table)),
              block);
      assertThat(rule).isEmpty();
    }
  }

  private record Loaded(Table table) implements TableAccess {
    @Override
    public <T> T with(Function<Table, T> work) {
      return work.apply(table);
    }
  }

  private String objection(List<String> older, List<String> newer, String... blocks)
      throws IOException {
    SameFieldsRule.Neighbours kafka =
        (topic, partition, offset) ->
            (topic.equals("a") ? older : newer)
                .stream()
                    .map(fields -> ("{'id':1," + fields + "}").replace('\'', '"').getBytes(UTF_8))
                    .map(value -> new KafkaRecord(topic, 0, 0, 0, 1, null, value))
                    .toList();
    return withTable(
        (pipeline, table) ->
            WholeRowGuard.of(pipeline, RowColumns.of(pipeline, table), new Loaded(table), kafka)
                .objection(rowOf("a"), rowOf("b"))
                .orElse(""),
        blocks);
  }

  private <T> T withTable(BiFunction<Pipeline, Table, T> work, String... blocks)
      throws IOException {
    Stream<String> usual =
        Stream.of(
            "source: {topics: [a, b]}",
            "columns: {id: int, amount: int, status: string}",
            "event-time: {column: _kafka_timestamp}",
            "upsert: {key: id, delete-when: {field: op, equals: delete}}");
    Pipeline pipeline =
        PipelineTexts.read(
                directory,
                PipelineTexts.with(Stream.concat(usual, Stream.of(blocks)).toArray(String[]::new)))
            .pipeline();
    try (InMemoryCatalog catalog = new InMemoryCatalog()) {
      catalog.initialize("memory", Map.of());
      return work.apply(pipeline, TableSetup.plan(pipeline, catalog).apply());
    }
  }

  private static SourceRule.Version rowOf(String topic) {
    return new SourceRule.Version(SourceRule.Effect.ROW, Map.of("_kafka_topic", topic));
  }
}
