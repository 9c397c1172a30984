package io.tidewater.jobs.pipeline.yaml;

import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.assertOnly;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.problems;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.read;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.rollupWith;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Pipeline.ColumnOrigin;
import io.tidewater.jobs.pipeline.RollupKind;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.rollup.Windows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InferredColumnsTest {
  @TempDir Path directory;

  private static final String SOURCE =
      "source: {topics: a, format: avro, schema-registry: http://r}";
  private static final Column ID = Column.of("id", Simple.LONG);
  private static final Column AT = Column.of("at", Simple.TIMESTAMPTZ);

  @Test
  void namesGoUncheckedUntilTheColumnsCome() throws IOException {
    PipelineFile file =
        awaiting(
            "upsert: {key: id, order-by: [at, _kafka_offset]}",
            "table: {name: a.b, partition-by: [day(at), bucket(4, id)], sort-by: at desc}");
    Files.delete(directory.resolve("p.yaml"));
    Pipeline awaited = file.pipeline();
    Pipeline inferred = file.withColumns(List.of(ID, AT)).pipeline();

    assertThat(awaited.target().evolution())
        .isEqualTo(new Pipeline.Evolution(ColumnOrigin.AWAITED, 200));
    assertThat(awaited.target().rows().columns()).isEmpty();
    assertThat(awaited.target().rows().unknownFields()).isEqualTo(RowShape.UnknownFields.ADD);
    assertThat(awaited.target().rows().key()).containsExactly("id");
    assertThat(inferred.target().evolution().columns()).isEqualTo(ColumnOrigin.INFERRED);
    assertThat(inferred.target().rows())
        .isEqualTo(awaited.target().rows().withColumns(List.of(ID, AT)));
    assertThat(inferred.target().table()).isEqualTo(awaited.target().table());
    assertThat(inferred.target().table().partitionBy()).hasSize(2);
  }

  @Test
  void anAwaitedRollupIsTheSameButForItsInput() {
    PipelineFile file =
        read(
            directory,
            rollupWith(
                SOURCE,
                "columns:",
                "rollup: {window: {tumbling: 1h}, group-by: id, dedupe-by: at, aggregates: {s: sum(id)}}",
                "table: {name: a.b, partition-by: day(window_start)}"));
    RollupKind awaited = (RollupKind) file.pipeline().target().kind();
    RollupKind inferred = (RollupKind) file.withColumns(List.of(ID, AT)).pipeline().target().kind();

    assertThat(awaited)
        .usingRecursiveComparison()
        .ignoringFields("spec.input")
        .withEqualsForType(Object::equals, Windows.Fixed.class)
        .isEqualTo(inferred);
    assertThat(awaited.eventsTable()).isEqualTo("a.b_events");
    assertThat(inferred.spec().output())
        .contains(ID, Column.of("s", new ColumnType.Decimal(38, 0)));
  }

  @Test
  void declaredColumnsStay() {
    PipelineFile file = read(directory, with(SOURCE, "max-added-columns: 10,000"));

    assertThat(file.pipeline().target().evolution())
        .isEqualTo(new Pipeline.Evolution(ColumnOrigin.FILE, 10_000));
    assertThat(file.pipeline().target().rows().unknownFields())
        .isEqualTo(RowShape.UnknownFields.KEEP);
    assertThatThrownBy(() -> file.withColumns(List.of(ID, AT)))
        .isInstanceOf(IllegalStateException.class);
    assertOnly(problems(directory, with("columns:")), 4, "columns has no value", "order_id");
  }

  @Test
  void nanosecondsNeedFormatVersion3() {
    List<Column> input =
        List.of(
            ID,
            AT.withType(Simple.TIMESTAMPTZ_NS),
            Column.of("l", new ColumnType.ListOf(Simple.TIMESTAMP_NS)));

    assertThat(columns(awaiting(), input)).isEqualTo(input);
    assertThat(columns(awaiting("table: {name: a.b, format-version: 2}"), input))
        .containsExactly(ID, AT, Column.of("l", new ColumnType.ListOf(Simple.TIMESTAMP)));
  }

  @Test
  void privacyAppliesToTheInput() {
    PipelineFile file =
        awaiting("privacy: {tokenize: id, drop: [ssn, card.number, pin.code, _pos]}");
    List<Column> input =
        List.of(
            ID,
            AT,
            Column.of("SSN", Simple.STRING),
            Column.of("_pos", Simple.INT),
            struct("card", "Number", "expiry"),
            struct("pin", "code"));

    List<Column> columns = columns(file, input);

    assertThat(columns)
        .containsExactly(
            ID.withType(Simple.STRING)
                .with(new ColumnOptions(null, null, null, null, null, List.of(), true)),
            AT,
            struct("card", "expiry"));
    assertThat(columns(file, columns)).as("read again from the table").isEqualTo(columns);
  }

  @Test
  void aDroppedPathGoesThroughLists() {
    Column items = Column.of("items", new ColumnType.ListOf(struct("", "ssn", "sku").type()));

    assertThat(columns(awaiting("privacy: {drop: items.ssn}"), List.of(ID, AT, items)))
        .containsExactly(ID, AT, items.withType(new ColumnType.ListOf(struct("", "sku").type())));
  }

  @Test
  void optionsThatDoNotFitTheInputAreMistakes() {
    assertRefused(
        awaiting(),
        List.of(Column.of("ID", Simple.INT), AT),
        6,
        "'id' is not a column of the input");
    assertRefused(awaiting(), List.of(ID, AT.withType(Simple.LONG)), 5, "must be a timestamp");
    assertRefused(awaiting(), List.of(), 3, "no field that can be a column");
    assertRefused(
        awaiting("privacy: {tokenize: email}"), List.of(ID, AT), 8, "'email' is not a column");
    assertRefused(
        awaiting("privacy: {tokenize: s}"),
        List.of(ID, AT, struct("s", "a")),
        8,
        "cannot be tokenised");
    assertRefused(
        awaiting("privacy: {drop: m.ssn}"),
        List.of(ID, AT, Column.of("m", new ColumnType.MapOf(Simple.STRING, Simple.STRING))),
        8,
        "in clear");
  }

  @Test
  void aFieldOfAReservedNameGetsAnotherColumn() {
    List<String> reserved =
        new ArrayList<>(List.of("_kafka_topic", "_FILE", "_extra", "_change_type"));
    reserved.addAll(
        List.of(
            MetadataColumns.ROW_POSITION.name(),
            MetadataColumns.IS_DELETED.name(),
            MetadataColumns.SPEC_ID.name(),
            MetadataColumns.PARTITION_COLUMN_NAME,
            MetadataColumns.ROW_ID.name(),
            MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.name()));

    for (String name : reserved) {
      assertThat(columns(awaiting(), List.of(ID, AT, Column.of(name, Simple.INT))))
          .containsExactly(ID, AT, new Column(name + "__source", Simple.INT, List.of(name)));
    }
  }

  @Test
  void namesThatClashAreMistakes() {
    PipelineFile file = awaiting();

    assertRefused(file, List.of(ID, AT, Column.of("Id", Simple.INT)), 3, "ignore case");
    assertRefused(
        file, List.of(ID, AT, struct("s", "a", "A")), 3, "'s.A' is the same name as 's.a'");
  }

  private PipelineFile awaiting(String... blocks) {
    return read(
        directory,
        with(
            Stream.concat(Stream.of(SOURCE, "columns:"), Stream.of(blocks))
                .toArray(String[]::new)));
  }

  private static List<Column> columns(PipelineFile file, List<Column> input) {
    return file.withColumns(input).pipeline().target().rows().columns();
  }

  private static Column struct(String name, String... fields) {
    return Column.of(
        name,
        new ColumnType.Struct(
            Stream.of(fields).map(field -> new ColumnType.Field(field, Simple.STRING)).toList()));
  }

  private static void assertRefused(PipelineFile file, List<Column> input, int line, String cause) {
    assertThatThrownBy(() -> file.withColumns(input))
        .isInstanceOfSatisfying(
            InvalidPipelineException.class,
            thrown ->
                assertOnly(
                    thrown.problems(), line, cause, "from the input's schema; declare columns"));
  }
}
