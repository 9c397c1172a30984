package io.tidewater.sinks.upkeep;

import static org.apache.iceberg.types.Types.NestedField.optional;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.LocalFileIO;
import io.tidewater.sinks.internal.commit.BatchChain;
import io.tidewater.sinks.internal.commit.TableCommitter;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.settings.ErasureSecret;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.write.TableWriter;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;

/** A keyed table on local disk, with a job that writes it. */
final class Warehouse implements AutoCloseable {
  static final String NAME = "db.rows";
  static final String SECRET = "a secret";
  static final Schema SCHEMA =
      new Schema(
          optional(1, "key", Types.LongType.get()),
          optional(2, "version", Types.LongType.get()),
          optional(3, "note", Types.StringType.get()));

  final Path root;
  final Catalog catalog;
  private final Catalogs.OpenCatalog open;
  private final SinkLayout layout;
  private final WriterLimits limits;
  private TableWriter writer;
  private TableCommitter committer;
  private BatchChain chain;

  Warehouse(Path root, int formatVersion, PartitionSpec spec) {
    this(root, formatVersion, spec, local(root));
  }

  /** Makes the tables on disk, and then reaches them through a catalog with these properties. */
  Warehouse(Path root, int formatVersion, PartitionSpec spec, Map<String, String> properties) {
    this.root = root;
    this.open = Catalogs.open(properties);
    this.catalog = open.catalog();
    this.limits = new WriterLimits(root.resolve("index").toString(), 1 << 20, 4, 1);
    Map<String, String> format = Map.of("format-version", String.valueOf(formatVersion));
    try (Catalogs.OpenCatalog onDisk = Catalogs.open(local(root))) {
      Table table = onDisk.catalog().createTable(TableIdentifier.parse(NAME), SCHEMA, spec, format);
      this.layout =
          SinkLayout.of(table, NAME, "live", table.schema(), List.of("key"), List.of("version"))
              .toBuilder()
              .secret(new ErasureSecret(SECRET))
              .build();
      onDisk
          .catalog()
          .createTable(
              TableIdentifier.parse(NAME + "_tombstones"),
              Tombstones.newSchema(layout),
              PartitionSpec.unpartitioned(),
              format);
    }
    restart();
  }

  static Map<String, String> local(Path root) {
    return Map.of(
        "type",
        "hadoop",
        "warehouse",
        root.toString(),
        "io-impl",
        LocalFileIO.class.getName(),
        "hadoop.fs.file.impl",
        "org.apache.hadoop.fs.RawLocalFileSystem");
  }

  /** Starts the job again, without its state. */
  void restart() {
    restartAs("live");
  }

  /** The same, as another job. */
  void restartAs(String job) {
    SinkLayout layout =
        SinkLayout.of(
                table(), NAME, job, this.layout.rows(), this.layout.key(), this.layout.orderBy())
            .toBuilder()
            .secret(this.layout.secret())
            .build();
    if (writer != null) {
      writer.close();
    }
    writer =
        TableWriter.open(
            new SinkTables(table(), tombstones(), catalog::loadTable),
            layout,
            limits,
            new TableWriter.Share(0, 1));
    committer =
        new TableCommitter(
            new SinkTables(table(), tombstones(), catalog::loadTable), layout, limits);
    chain = new BatchChain(layout.tableId(), TableProgress.of(table(), job), null);
  }

  Table table() {
    return catalog.loadTable(TableIdentifier.parse(NAME));
  }

  Table tombstones() {
    return catalog.loadTable(TableIdentifier.parse(NAME + "_tombstones"));
  }

  /** Changes are {@code key@version}, with a minus in front for a delete. */
  TableWriter send(String... changes) {
    for (String change : changes) {
      String[] parts = change.replace("-", "").split("@", -1);
      RowData row =
          GenericRowData.of(
              Long.valueOf(parts[0]),
              Long.valueOf(parts[1]),
              StringData.fromString("of " + parts[0]));
      if (change.startsWith("-")) {
        writer.delete(row, Change.DECLARED_SCHEMA);
      } else {
        writer.upsert(row, Change.DECLARED_SCHEMA);
      }
    }
    return writer;
  }

  Batch cut(String... changes) {
    chain.add(send(changes).cut(Advance.NONE));
    return chain.cut(1, null);
  }

  void commit(Batch batch) {
    committer.commit(batch, TableCommitter.Origin.LIVE);
  }

  void commit(String... changes) {
    commit(cut(changes));
  }

  List<Outcome> tidy(Chore first, Chore... more) {
    return new Upkeep(catalog, NAME, root.resolve("scratch"))
        .run(new UpkeepPolicy(Effort.THOROUGH, Duration.ofDays(3)), EnumSet.of(first, more));
  }

  /** In the order of their files. */
  List<String> rows() {
    return TestTables.rows(table()).stream().map(row -> row.get(0) + "@" + row.get(1)).toList();
  }

  /** Writes a rewrite of all files, and leaves its commit to the caller. */
  RewriteCommit rewriteAll() {
    MaintainedTable kept = MaintainedTable.load(catalog, NAME);
    TableMetadata base = kept.refresh();
    return new RewriteCommit(
        kept, base, List.of(FileRewrite.of(kept.at(base), files(), FileRewrite.Sieve.ALL, root)));
  }

  List<StoredFile> files() {
    return StoredFile.in(table(), Expressions.alwaysTrue());
  }

  @Override
  public void close() {
    writer.close();
    open.close();
  }
}
