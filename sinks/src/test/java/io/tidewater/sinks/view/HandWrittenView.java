package io.tidewater.sinks.view;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.LocalFileIO;
import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.internal.changes.InputStep;
import io.tidewater.sinks.internal.erasure.ErasureCounts;
import io.tidewater.sinks.upkeep.Chore;
import io.tidewater.sinks.upkeep.Erasure;
import io.tidewater.sinks.upkeep.Outcome;
import io.tidewater.sinks.upkeep.Upkeep;
import io.tidewater.sinks.upkeep.UpkeepPolicy;
import io.tidewater.sinks.upkeep.ViewPurge;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.shaded.org.apache.avro.file.DataFileStream;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.types.Types;

/** A table of people, and a view of it whose steps the test writes in place of Flink. */
final class HandWrittenView implements AutoCloseable {
  static final String PEOPLE = "db.people";
  static final String VIEW = "db.view";
  private static final String SECRET = "a secret";
  private static final Schema COLUMNS =
      new Schema(
          optional(1, "name", Types.StringType.get()), optional(2, "city", Types.StringType.get()));

  final Catalog catalog;
  private final Path root;
  private final Map<String, String> settings;
  private final Catalogs.OpenCatalog open;
  private DirectSink sink;
  private List<String> inputs = List.of();
  private int generation;
  private long step;

  /** A view that is partitioned by name, with summaries that name the partitions. */
  HandWrittenView(Path root, int format) {
    this.root = root;
    this.settings =
        Map.of(
            "type",
            "hadoop",
            "warehouse",
            root.toString(),
            "io-impl",
            LocalFileIO.class.getName(),
            "hadoop.fs.file.impl",
            "org.apache.hadoop.fs.RawLocalFileSystem");
    this.open = Catalogs.open(settings);
    this.catalog = open.catalog();
    catalog.createTable(TableIdentifier.parse(PEOPLE), COLUMNS);
    Schema columns = ViewColumns.addTo(COLUMNS);
    catalog.createTable(
        TableIdentifier.parse(VIEW),
        columns,
        PartitionSpec.builderFor(columns).identity("city").build(),
        Map.of(
            TableProperties.FORMAT_VERSION, Integer.toString(format),
            TableProperties.WRITE_PARTITION_SUMMARY_LIMIT, "10",
            TableProperties.PARQUET_COMPRESSION, "uncompressed"));
    this.sink = openSink();
  }

  /** Starts a build, which reads these tables. */
  void rebuild(String... read) {
    sink.close();
    generation = ViewProgress.nextGeneration(table(VIEW));
    step = 0;
    inputs = List.of(read);
    DependentViews.register(
        catalog,
        VIEW,
        generation,
        inputs.stream().map(name -> ReadableTable.of(name, table(name))).toList(),
        Duration.ZERO);
    sink = openSink();
    sink.write(
        new Change.Truncate(
            GenericRowData.of(null, null, null, ViewColumns.version(generation, 0))));
  }

  /** Rows are {@code name@city}, with a minus in front for a delete. */
  void step(String... rows) throws IOException {
    step++;
    for (String each : rows) {
      String[] parts = each.replaceFirst("^-", "").split("@", -1);
      RowData row =
          GenericRowData.of(
              StringData.fromString(parts[0]),
              StringData.fromString(parts[1]),
              parts[0].getBytes(UTF_8),
              ViewColumns.version(generation, step));
      sink.write(each.startsWith("-") ? new Change.Delete(row) : new Change.Upsert(row));
    }
    InputStep.Reached[] reached =
        inputs.stream()
            .map(
                name ->
                    new InputStep.Reached(
                        name, null, null, true, ErasureCounts.done(table(name).properties())))
            .toArray(InputStep.Reached[]::new);
    sink.write(
        new Change.Read(
            ViewProgress.advanceTo(
                new InputStep(
                    "b" + generation, generation, step, InputStep.Kind.CHANGE, reached))));
    sink.commit();
  }

  void erase(String name) {
    var erasure =
        new Erasure(catalog, PEOPLE, 1, List.of(StringData.fromString(name)), SECRET, root);
    erasure.remove(erasure.ban());
  }

  /** What the view must reach after the erasures so far. */
  Map<String, Long> awaited() {
    return new DependentViews(catalog).of(PEOPLE).get(0).erasures();
  }

  ViewPurge purge() {
    return new ViewPurge(catalog, VIEW, root);
  }

  List<Outcome> maintain() {
    return new Upkeep(catalog, VIEW, root)
        .run(new UpkeepPolicy(UpkeepPolicy.Effort.STEADY, Duration.ofDays(3)), Set.of(Chore.PURGE));
  }

  Table table(String name) {
    return catalog.loadTable(TableIdentifier.parse(name));
  }

  List<String> rows() {
    return TestTables.rows(table(VIEW)).stream().map(row -> row.get(0) + "@" + row.get(1)).toList();
  }

  /**
   * The files of the view and its tombstones that have the text, in their bytes or their records.
   */
  List<Path> filesWith(String text) throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> files = Files.walk(root.resolve("db"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (root.relativize(file).toString().startsWith("db/view")
            && decoded(file).contains(text)) {
          found.add(file);
        }
      }
    }
    return found;
  }

  @Override
  public void close() {
    sink.close();
    open.close();
  }

  private static String decoded(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    var text = new StringBuilder(new String(bytes, ISO_8859_1));
    if (file.toString().endsWith(".avro")) {
      try (var records =
          new DataFileStream<>(new ByteArrayInputStream(bytes), new GenericDatumReader<>())) {
        records.forEach(text::append);
      }
    }
    return text.toString();
  }

  private DirectSink openSink() {
    Map<String, String> copy = settings;
    DirectSink opened =
        ViewWriter.sink(() -> copy, VIEW, COLUMNS)
            .indexDirectory(root.resolve("index"))
            .build()
            .openDirect();
    table(VIEW + "_tombstones")
        .updateProperties()
        .set(TableProperties.PARQUET_COMPRESSION, "uncompressed")
        .commit();
    return opened;
  }
}
