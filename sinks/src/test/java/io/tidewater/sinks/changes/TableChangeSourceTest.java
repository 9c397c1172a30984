package io.tidewater.sinks.changes;

import static io.tidewater.sinks.changes.ChangingTable.COLUMNS;
import static io.tidewater.sinks.changes.ChangingTable.NAME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.changes.ChangingTable.Action;
import io.tidewater.sinks.simulation.Outsider;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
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
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.InputFile;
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
  @AutoClose private static MiniCluster cluster;

  @TempDir Path directory;
  @AutoClose private Changelog changelog;
  @AutoClose private ChangingTable rows;
  private Table table;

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
  void forgetEarlierChanges() {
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
    create(3, List.of("key"), 0);
    rows.write();
    changelog.start(source().build(), 2);
    changelog.reach(table);
    Set<String> old = rows.dataFiles();
    assertThat(WatchedFileIO.OPENED).containsAll(old);
    WatchedFileIO.OPENED.clear();

    rows.write();

    assertThat(changelog.reach(table)).map(Changelog.Event::kind).contains(RowKind.UPDATE_BEFORE);
    assertThat(WatchedFileIO.OPENED).isNotEmpty().doesNotContainAnyElementsOf(old);
  }

  @Test
  void aForeignTableOfFormatOneIsReadInSlicesWithItsEqualRows() throws Exception {
    create(1, List.of(), 0);
    Record row = GenericRecord.create(COLUMNS).copy("key", 1L, "version", 1L, "note", "twice");
    Outsider outsider = new Outsider(table, new Random(0));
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
    create(2, List.of("key"), 0);
    TableSink sink = rows.sink().build();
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
    create(2, List.of("key"), 0);
    rows.write();
    changelog.start(source().build(), 1);
    changelog.reach(table);
    rows.act(Action.EVOLVE);
    assertThatThrownBy(() -> changelog.reach(table))
        .hasStackTraceContaining("Column amount of table db.rows was changed to long");
  }

  private void simulate(long seed) throws Exception {
    Random random = new Random(seed);
    create(2 + (int) (seed % 2), List.of("key"), seed);
    List<Action> actions = new ArrayList<>(List.of(Action.values()));
    Collections.shuffle(actions, random);
    System.out.println("Seed " + seed + ": " + actions);
    changelog.start(source().build(), 2);
    for (Action action : actions) {
      rows.write();
      requirePairs(changelog.reach(table));
      if (action.needsRestart()) {
        changelog.stop();
        rows.act(action);
        changelog.start(source().build(), 1 + random.nextInt(3));
      } else {
        Set<String> before = rows.dataFiles();
        WatchedFileIO.OPENED.clear();
        rows.act(action);
        Set<String> added = rows.dataFiles();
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

  private TableChangeSourceBuilder source() {
    return TableChangeSource.builder(watched(), NAME).pollInterval(Duration.ofMillis(10));
  }

  private Map<String, String> watched() {
    Map<String, String> properties = new HashMap<>(rows.catalog());
    properties.put("io-impl", WatchedFileIO.class.getName());
    return properties;
  }

  private void create(int format, List<String> key, long seed) {
    rows = new ChangingTable(directory, format, key, seed);
    table = rows.table();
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
