package io.tidewater.sinks.changes;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import io.tidewater.sinks.TestTables;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.LocalFileIO;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.model.KeyProperties;
import io.tidewater.sinks.simulation.Outsider;
import io.tidewater.sinks.upkeep.Chore;
import io.tidewater.sinks.upkeep.Erasure;
import io.tidewater.sinks.upkeep.Rollback;
import io.tidewater.sinks.upkeep.Upkeep;
import io.tidewater.sinks.upkeep.UpkeepPolicy;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;

/** A table on disk, and all that Tidewater and other engines do to one. */
final class ChangingTable implements AutoCloseable {
  static final String NAME = "db.rows";
  private static final String SECRET = "a secret";
  private static final int KEYS = 30;
  static final Schema COLUMNS =
      new Schema(
          required(1, "key", Types.LongType.get()),
          optional(2, "version", Types.LongType.get()),
          optional(3, "amount", Types.IntegerType.get()),
          optional(4, "note", Types.StringType.get()));

  private final Path directory;
  private final Map<String, String> catalog;
  private final Catalogs.OpenCatalog open;
  private final Random random;
  private final boolean isPartial;
  private final Table table;
  private long version;

  enum Action {
    WRITE,
    COMPACT,
    FOREIGN_COMPACT,
    FOREIGN_REPLACE,
    FOREIGN_OVERWRITE,
    TRUNCATE,
    ROLL_BACK,
    // These delete files that a running job may be about to read, or change its columns.
    ERASE,
    EXPIRE_UNREAD,
    EVOLVE;

    boolean needsRestart() {
      return compareTo(ERASE) >= 0;
    }
  }

  /** Half of all seeds give partial rows. */
  ChangingTable(Path directory, int format, List<String> key, long seed) {
    this.directory = directory;
    this.random = new Random(seed);
    this.isPartial = seed % 4 >= 2;
    catalog =
        Map.of(
            "type",
            "hadoop",
            "warehouse",
            directory.toString(),
            "io-impl",
            LocalFileIO.class.getName(),
            "hadoop.fs.file.impl",
            "org.apache.hadoop.fs.RawLocalFileSystem");
    open = Catalogs.open(catalog);
    Map<String, String> properties =
        Map.of(
            "format-version", String.valueOf(format), KeyProperties.KEY, KeyProperties.encode(key));
    table =
        open.catalog()
            .createTable(
                TableIdentifier.parse(NAME),
                COLUMNS,
                PartitionSpec.builderFor(COLUMNS).bucket("version", 2).build(),
                properties);
  }

  Map<String, String> catalog() {
    return catalog;
  }

  Table table() {
    return table;
  }

  @Override
  public void close() {
    open.close();
  }

  Set<String> dataFiles() {
    table.refresh();
    return LiveFiles.none(table).at(table.currentSnapshot()).all().stream()
        .map(DataFile::location)
        .collect(Collectors.toCollection(HashSet::new));
  }

  void act(Action action) throws IOException {
    table.refresh();
    Outsider outsider = new Outsider(table, random);
    switch (action) {
      case WRITE -> write();
      case COMPACT ->
          new Upkeep(open.catalog(), NAME, directory)
              .run(
                  new UpkeepPolicy(UpkeepPolicy.Effort.THOROUGH, Duration.ofDays(1)),
                  EnumSet.of(Chore.COMPACT));
      case FOREIGN_COMPACT -> outsider.compact();
      case FOREIGN_REPLACE -> {
        List<Outsider.StoredRow> rows = outsider.pickRows();
        if (!rows.isEmpty()) {
          outsider.replace(
              rows,
              rows.stream().skip(1).map(row -> row.record().copy("note", "foreign")).toList());
        }
      }
      case FOREIGN_OVERWRITE ->
          outsider.overwriteWithout(row -> (Long) row.getField("key") % 3 == 0);
      case TRUNCATE -> commit(List.of(new Change.Truncate(row(0, version - 8))));
      case ROLL_BACK -> {
        List<Long> ancestors = SnapshotUtil.currentAncestorIds(table);
        Rollback.to(
            open.catalog(),
            NAME,
            ancestors.get(Math.min(ancestors.size() - 1, 1 + random.nextInt(3))));
      }
      case ERASE -> {
        Erasure erasure =
            new Erasure(
                open.catalog(),
                NAME,
                1,
                List.of(TestTables.rows(table).get(0).getField("key")),
                SECRET,
                directory);
        erasure.remove(erasure.ban());
      }
      case EXPIRE_UNREAD -> {
        write();
        act(Action.COMPACT);
        write();
        table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
      }
      case EVOLVE -> {
        table
            .updateSchema()
            .updateColumn("amount", Types.LongType.get())
            .addColumn("added", Types.LongType.get())
            .commit();
        write();
      }
    }
  }

  void write() throws IOException {
    List<Change> changes = new ArrayList<>();
    for (int i = 0; i < 15; i++) {
      RowData row = row(random.nextInt(KEYS), ++version - random.nextInt(25));
      changes.add(
          switch (random.nextInt(5)) {
            case 0 -> new Change.Delete(row);
            case 1, 2 ->
                isPartial
                    ? new Change.Partial(row, List.of(2 + random.nextInt(2)))
                    : new Change.Upsert(row);
            default -> new Change.Upsert(row);
          });
    }
    commit(changes);
  }

  private RowData row(long key, long rowVersion) {
    int amount = random.nextInt(100);
    StringData note =
        random.nextBoolean() ? null : StringData.fromString("n".repeat(1 + amount % 20));
    return table.schema().findField("added") == null
        ? GenericRowData.of(key, rowVersion, amount, note)
        : GenericRowData.of(key, rowVersion, (long) amount, note, version);
  }

  private void commit(List<Change> changes) throws IOException {
    try (DirectSink sink = sink().build().openDirect()) {
      changes.forEach(sink::write);
      sink.commit();
    }
    table.refresh();
  }

  TableSinkBuilder sink() {
    TableSinkBuilder sink =
        TableSink.builder(catalog, NAME)
            .key("key")
            .orderBy("version")
            .secret(SECRET)
            .indexDirectory(directory);
    return isPartial ? sink.partial() : sink;
  }
}
