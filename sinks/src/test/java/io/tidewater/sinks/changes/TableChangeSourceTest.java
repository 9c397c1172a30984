package io.tidewater.sinks.changes;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class TableChangeSourceTest {
  private static final String NAME = "db.rows";
  private static final String SECRET = "a secret";
  private static final int KEYS = 30;
  private static final Schema COLUMNS =
      new Schema(
          required(1, "key", Types.LongType.get()),
          optional(2, "version", Types.LongType.get()),
          optional(3, "amount", Types.IntegerType.get()),
          optional(4, "note", Types.StringType.get()));

  @AutoClose private static MiniCluster cluster;

  @TempDir Path directory;
  @AutoClose private Catalogs.OpenCatalog open;
  @AutoClose private Changelog changelog;
  private Map<String, String> catalog;
  private Table table;
  private Random random = new Random(0);
  private boolean isPartial;
  private long version;

  private enum Action {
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

  /** Notes the Parquet files that Flink's tasks open. */
  public static final class WatchedFileIO extends HadoopFileIO {
    private static final long serialVersionUID = 1L;
    private static final Set<String> OPENED = ConcurrentHashMap.newKeySet();

    @Override
    public InputFile newInputFile(String location) {
      if (Thread.currentThread().getName().contains("Rows of")) {
        OPENED.add(location);
      }
      return super.newInputFile(location);
    }

    @Override
    public InputFile newInputFile(String location, long length) {
      return newInputFile(location);
    }
  }

  @BeforeAll
  static void startFlink() throws Exception {
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .withRandomPorts()
                .setCommonBindAddress("127.0.0.1")
                .setNumSlotsPerTaskManager(4)
                .build());
    cluster.start();
  }

  @BeforeEach
  void openCatalog() {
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
    changelog = new Changelog(cluster, directory);
  }

  @Test
  void theChangelogAddsUpToTheTableWhateverIsDoneToIt() throws Exception {
    simulate(Long.getLong("seed", 3));
  }

  @Tag("soak")
  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {0, 1, 2, 4, 5, 6})
  void withMoreSeeds(long seed) throws Exception {
    simulate(seed);
  }

  @Test
  void aSmallChangeOpensNoOldDataFile() throws Exception {
    create(3, true);
    write();
    changelog.start(source().build(), 2);
    changelog.reach(table);
    Set<String> old = dataFiles();
    assertThat(WatchedFileIO.OPENED).containsAll(old);
    WatchedFileIO.OPENED.clear();

    write();

    assertThat(changelog.reach(table)).map(Changelog.Event::kind).contains(RowKind.UPDATE_BEFORE);
    assertThat(WatchedFileIO.OPENED).isNotEmpty().doesNotContainAnyElementsOf(old);
  }

  @Test
  void aForeignTableOfFormatOneIsReadInSlicesWithItsEqualRows() throws Exception {
    create(1, false);
    Record row = GenericRecord.create(COLUMNS).copy("key", 1L, "version", 1L, "note", "twice");
    Outsider outsider = new Outsider(table, random);
    for (int i = 0; i < 5; i++) {
      outsider.append(List.of(row, row.copy("key", (long) i)));
    }
    Map<String, String> properties = watched();
    changelog.start(
        new TableChangeSource(
            ReadableTable.of(NAME, table),
            new Lockstep.Settings(
                NAME, () -> properties, () -> 0, Duration.ofMillis(10), false, 1, null),
            Lockstep.Duplicates.PASS),
        2);
    assertThat(changelog.reach(table)).hasSize(10);

    outsider.append(List.of(row));
    assertThat(changelog.reach(table)).map(Changelog.Event::kind).containsExactly(RowKind.INSERT);
    outsider.overwriteWithout(each -> each.getField("key").equals(1L));
    assertThat(changelog.reach(table)).map(Changelog.Event::kind).containsOnly(RowKind.DELETE);
  }

  @Test
  void theTablesWatermarkFollowsTheRowsThatItCovers() throws Exception {
    create(2, true);
    TableSink sink = sink().build();
    StreamExecutionEnvironment writing = Changelog.environment(1);
    sink.writeRows(
        writing
            .fromData(5L, 1000L)
            .uid("times")
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.forGenerator(context -> new JustBehind()))
            .uid("watermarks")
            .map(at -> GenericRowData.of(at, at, null, null), InternalTypeInfo.of(sink.rowType()))
            .uid("rows"));
    cluster.executeJobBlocking(writing.getStreamGraph().getJobGraph());

    changelog.start(source().columns("key").build(), 1);
    changelog.await(() -> changelog.events().size() >= 3);

    assertThat(changelog.events())
        .map(Changelog.Event::text)
        .contains("key=5", "key=1000")
        .endsWith("watermark 999");
  }

  @Test
  void aColumnThatIsWidenedUnderTheJobStopsIt() throws Exception {
    create(2, true);
    write();
    changelog.start(source().build(), 1);
    changelog.reach(table);
    act(Action.EVOLVE);
    assertThatThrownBy(() -> changelog.reach(table))
        .hasStackTraceContaining("Column amount of table db.rows was changed to long");
  }

  private void simulate(long seed) throws Exception {
    random = new Random(seed);
    isPartial = seed % 4 >= 2;
    create(2 + (int) (seed % 2), true);
    List<Action> actions = new ArrayList<>(List.of(Action.values()));
    Collections.shuffle(actions, random);
    System.out.println("Seed " + seed + ": " + actions);
    changelog.start(source().build(), 2);
    for (Action action : actions) {
      write();
      requirePairs(changelog.reach(table));
      if (action.needsRestart()) {
        changelog.stop();
        act(action);
        changelog.start(source().build(), 1 + random.nextInt(3));
      } else {
        Set<String> before = dataFiles();
        WatchedFileIO.OPENED.clear();
        act(action);
        Set<String> added = dataFiles();
        added.removeAll(before);
        // So that even a snapshot that changes nothing is a step of its own.
        changelog.await(
            () -> action == Action.ROLL_BACK || WatchedFileIO.OPENED.containsAll(added));
      }
      requirePairs(changelog.reach(table));
    }
    changelog.stop();
    assertThat(changelog.reach(table)).isEmpty();
  }

  private void act(Action action) throws IOException {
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

  /** A key has one insert, one delete, or one update whose halves are neighbours in a task. */
  private static void requirePairs(List<Changelog.Event> changes) {
    for (List<Changelog.Event> ofKey :
        changes.stream()
            .collect(Collectors.groupingBy(change -> change.text().split(" ", 2)[0]))
            .values()) {
      List<Changelog.Event> ofTask =
          changes.stream().filter(change -> change.task() == ofKey.get(0).task()).toList();
      assertThat(ofTask).containsSequence(ofKey);
      assertThat(ofKey.stream().map(Changelog.Event::kind).toList())
          .isIn(
              List.of(RowKind.INSERT),
              List.of(RowKind.DELETE),
              List.of(RowKind.UPDATE_BEFORE, RowKind.UPDATE_AFTER));
    }
  }

  private void write() throws IOException {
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

  private TableSinkBuilder sink() {
    TableSinkBuilder sink =
        TableSink.builder(catalog, NAME)
            .key("key")
            .orderBy("version")
            .secret(SECRET)
            .indexDirectory(directory);
    return isPartial ? sink.partial() : sink;
  }

  private TableChangeSourceBuilder source() {
    return TableChangeSource.builder(watched(), NAME).pollInterval(Duration.ofMillis(10));
  }

  private Map<String, String> watched() {
    Map<String, String> properties = new HashMap<>(catalog);
    properties.put("io-impl", WatchedFileIO.class.getName());
    return properties;
  }

  private void create(int format, boolean isKeyed) {
    Map<String, String> properties =
        new HashMap<>(Map.of("format-version", String.valueOf(format)));
    if (isKeyed) {
      properties.put(KeyProperties.KEY, "key");
    }
    table =
        open.catalog()
            .createTable(
                TableIdentifier.parse(NAME),
                COLUMNS,
                PartitionSpec.builderFor(COLUMNS).bucket("version", 2).build(),
                properties);
  }

  private Set<String> dataFiles() {
    table.refresh();
    return LiveFiles.none(table).at(table.currentSnapshot()).all().stream()
        .map(DataFile::location)
        .collect(Collectors.toCollection(HashSet::new));
  }

  private static final class JustBehind implements WatermarkGenerator<Long> {
    @Override
    public void onEvent(Long at, long none, WatermarkOutput output) {
      output.emitWatermark(new Watermark(at - 1));
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }
}
