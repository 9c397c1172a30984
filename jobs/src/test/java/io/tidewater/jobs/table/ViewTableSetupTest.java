package io.tidewater.jobs.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.PipelineText;
import io.tidewater.jobs.pipeline.yaml.ViewFile;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.Gate;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.LocalFileIO;
import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.model.ViewDefinition;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.sinks.view.ViewProgress;
import io.tidewater.sinks.view.ViewWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A view's table through changes of its query, with a plain writer in place of the job. */
class ViewTableSetupTest {
  private static final String NAME = "shop.revenue";
  private static final NestedField CITY = NestedField.optional(1, "city", Types.StringType.get());
  private static final Schema COUNTS =
      new Schema(
          CITY,
          NestedField.optional(2, "n", Types.LongType.get()),
          NestedField.optional(3, "gone", Types.LongType.get()));
  private static final Schema WORDS =
      new Schema(
          NestedField.optional(2, "n", Types.StringType.get()),
          NestedField.optional(3, "fresh", Types.LongType.get()),
          CITY);

  @TempDir Path directory;
  @AutoClose Catalogs.OpenCatalog open;
  private Map<String, String> properties;

  @BeforeEach
  void openCatalog() {
    properties =
        Map.of(
            "type",
            "jdbc",
            "uri",
            "jdbc:sqlite:" + directory.resolve("catalog.db"),
            "warehouse",
            directory.toString(),
            "io-impl",
            LocalFileIO.class.getName());
    open = Catalogs.open(properties);
  }

  @Test
  void readersSeeTheOldRowsUntilTheNewAreWhole() throws IOException {
    String layout = ", partition-by: [city], sort-by: [n]";
    setup("first", layout, COUNTS, "city").apply();
    rebuild(COUNTS, true, "Oslo", 2L, 7L);

    setup("second", layout.replace("[city]", "[city, fresh]"), WORDS, "n").apply();
    assertThat(rows()).containsExactly("city=Oslo n=2 gone=7");
    assertThat(ViewDefinition.in(table().properties()))
        .contains(new ViewDefinition("first", List.of("city")));

    rebuild(WORDS, true, "two", 9L, "Oslo");
    assertThat(rows()).containsExactly("n=two fresh=9 city=Oslo");
    assertThat(table().schema().columns()).hasSize(5);
    assertThat(table().spec().fields()).map(PartitionField::name).containsExactly("city", "fresh");
    assertThat(ReadableTable.of(NAME, table()).key()).containsExactly("n");
    assertThat(setup("second", "", WORDS, "n").startsRebuild()).isFalse();
  }

  @Test
  void aStagedRebuildTakesEffectOnlyWhenItIsPublished() throws IOException {
    setup("first", "", COUNTS, "city").apply();
    rebuild(COUNTS, true, "Oslo", 2L, 7L);
    setup("second", "", WORDS).apply();
    rebuild(WORDS, false, "two", 9L, "Oslo");
    assertThat(rows()).containsExactly("city=Oslo n=2 gone=7");

    Staging.publish(table());
    assertThat(rows()).containsExactly("n=two fresh=9 city=Oslo");
    assertThat(table().properties()).doesNotContainKey("tidewater.key");
  }

  @Test
  void goingBackToTheOldQueryDiscardsTheStagedRowsOfTheNew() throws IOException {
    setup("first", "", COUNTS, "city").apply();
    rebuild(COUNTS, true, "Oslo", 2L, 7L);
    setup("second", "", WORDS).apply();
    rebuild(WORDS, false, "two", 9L, "Oslo");

    setup("first", "", COUNTS, "city").apply();
    assertThat(Staging.publish(table())).isFalse();
    rebuild(COUNTS, true, "Oslo", 3L, 7L);
    assertThat(rows()).containsExactly("city=Oslo n=3 gone=7");
    assertThat(table().schema().columns()).hasSize(5);
  }

  @Test
  void aColumnThatPartitionsTheTableMustStay() {
    setup("first", ", partition-by: [n]", COUNTS).apply();
    assertThatThrownBy(() -> setup("second", "", WORDS).apply())
        .hasMessageContaining("column n partitions the table");
  }

  @Test
  void noTableIsTakenOver() {
    ((SupportsNamespaces) open.catalog()).createNamespace(Namespace.of("shop"));
    open.catalog().createTable(TableIdentifier.parse(NAME), COUNTS);
    assertThatThrownBy(() -> setup("first", "", COUNTS).apply())
        .hasMessageContaining("is not a view");

    open.catalog().dropTable(TableIdentifier.parse(NAME));
    setup("first", "", COUNTS).apply();
    assertThatThrownBy(() -> ViewTableSetup.requireToBeOwn(view("other", "second", ""), table()))
        .hasMessageContaining("the view of pipeline revenue");
    assertThatNoException()
        .isThrownBy(() -> ViewTableSetup.requireToBeOwn(view("renamed", "first", ""), table()));
  }

  @Test
  void noOtherJobWritesAView() {
    setup("first", "", COUNTS).apply();
    Pipeline ingest =
        PipelineFile.of(
                text(
                    "{name: in, job: ingest, source: {topics: a}, columns: {at: timestamptz}, event-time: {column: at}, table: {name: shop.revenue}}"))
            .pipeline();
    assertThat(TableSetup.plan(ingest, open.catalog()).differences())
        .singleElement()
        .asString()
        .contains("the view of pipeline revenue");
    assertThatThrownBy(() -> TableSink.builder(properties, NAME).build())
        .hasMessageContaining("is a view");
  }

  private ViewTableSetup setup(String query, String layout, Schema columns, String... key) {
    return new ViewTableSetup(
        view("revenue", query, layout), columns, List.of(key), open.catalog());
  }

  private static ViewPipeline view(String name, String query, String layout) {
    return new ViewFile(
            text(
                "{name: %s, job: view, view: {query: %s}, table: {name: %s%s}}"
                    .formatted(name, query, NAME, layout)))
        .pipeline();
  }

  private static PipelineText text(String yaml) {
    return new PipelineText("v.yaml", yaml, Map.of(), Destination.THIS_PROCESS);
  }

  /** Commits the first step of a new generation, with one row. */
  private void rebuild(Schema columns, boolean passes, Object... values) throws IOException {
    int generation = ViewProgress.nextGeneration(table());
    Map<String, String> catalog = properties;
    try (DirectSink sink =
        ViewWriter.sink(() -> catalog, NAME, columns)
            .gate(commit -> new Gate.Verdict(passes, Map.of()))
            .build()
            .openDirect()) {
      GenericRowData older = new GenericRowData(values.length + 2);
      older.setField(values.length + 1, (long) generation << Integer.SIZE);
      GenericRowData row = new GenericRowData(values.length + 2);
      for (int i = 0; i < values.length; i++) {
        row.setField(i, values[i] instanceof String text ? StringData.fromString(text) : values[i]);
      }
      row.setField(values.length, new byte[] {(byte) generation});
      row.setField(values.length + 1, (long) generation << Integer.SIZE | 1);
      sink.write(new Change.Truncate(older));
      sink.write(new Change.Upsert(row));
      sink.write(
          new Change.Read(
              new Advance(
                  Map.of(
                      "view", new TopicPosition("build" + generation, generation, Map.of(0, 0L))),
                  List.of(new OffsetRange("view", 0, 0, 1)),
                  Map.of(),
                  List.of(),
                  Map.of(),
                  Map.of("inputs.v1", "shop.orders:1::0"))));
      sink.commit();
    }
  }

  private Table table() {
    return open.catalog().loadTable(TableIdentifier.parse(NAME));
  }

  private List<String> rows() throws IOException {
    List<String> rows = new ArrayList<>();
    try (var records = IcebergGenerics.read(table()).build()) {
      for (Record record : records) {
        rows.add(
            ViewDefinition.shown(table().schema()).columns().stream()
                .map(column -> column.name() + "=" + record.getField(column.name()))
                .collect(Collectors.joining(" ")));
      }
    }
    return rows;
  }
}
