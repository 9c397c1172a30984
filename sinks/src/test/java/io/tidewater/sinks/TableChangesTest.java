package io.tidewater.sinks;

import static io.tidewater.sinks.Orders.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.upkeep.Chore;
import io.tidewater.sinks.upkeep.Outcome;
import io.tidewater.sinks.upkeep.Upkeep;
import io.tidewater.sinks.upkeep.UpkeepPolicy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class TableChangesTest {
  @TempDir Path scratch;

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {0, 1, 2, 3})
  void applyingThemToOneSnapshotGivesAnyOther(long seed) {
    Random random = new Random(seed);
    boolean isKeyed = seed < 2;
    Rig rig =
        new Rig(
            Orders.SCHEMA,
            PartitionSpec.builderFor(Orders.SCHEMA).bucket("version", 2).build(),
            scratch,
            isKeyed ? Rig.Writes.UPSERTS : Rig.Writes.APPENDS,
            Map.of("format-version", String.valueOf(2 + seed % 2)));
    try (Rig.Job job = rig.start("live")) {
      for (int batch = 0; batch < 6; batch++) {
        long floor = 2L * batch;
        job.commit(
            Stream.generate(
                    () ->
                        isKeyed && random.nextInt(4) == 0
                            ? Orders.delete(random.nextInt(12), floor + random.nextInt(4))
                            : row(random.nextInt(12), floor + random.nextInt(4)))
                .limit(10)
                .toArray(RowData[]::new));
        if (batch % 3 == 2) {
          Snapshot before = rig.table().currentSnapshot();
          assertThat(compact(rig)).isNotEmpty();
          assertThat(between(rig.table(), isKeyed, before, rig.table().currentSnapshot()))
              .as("a compaction")
              .isEmpty();
        }
      }
    }
    Table table = rig.table();
    Map<Snapshot, List<String>> rows = new LinkedHashMap<>();
    table
        .snapshots()
        .forEach(
            snapshot ->
                rows.put(snapshot, Orders.in(TableScans.asOf(table, snapshot.snapshotId()))));
    rows.forEach(
        (from, start) ->
            rows.forEach(
                (to, end) -> {
                  List<String> applied = new ArrayList<>(start);
                  List<TableChanges.RowChange> changes = between(table, isKeyed, from, to);
                  for (TableChanges.RowChange change : changes) {
                    assertThat(change.before() == null || applied.remove(text(change.before())))
                        .isTrue();
                    Stream.ofNullable(change.after())
                        .map(TableChangesTest::text)
                        .forEach(applied::add);
                  }
                  assertThat(applied).containsExactlyInAnyOrderElementsOf(end);
                  if (isKeyed) {
                    assertThat(changes)
                        .map(
                            change ->
                                (change.after() == null ? change.before() : change.after()).get(0))
                        .doesNotHaveDuplicates();
                  }
                }));
  }

  @Test
  void onlyFilesThatChangedAreRead() {
    Rig rig = new Rig(Orders.SCHEMA, PartitionSpec.unpartitioned(), scratch);
    try (Rig.Job job = rig.start("live")) {
      job.commit(row(1, 1), row(2, 1));
      job.commit(row(3, 1), row(4, 1), row(5, 1));
      job.commit(row(3, 2));
      Snapshot from = rig.table().currentSnapshot();
      job.commit(row(1, 2));
      rig.filesRead.clear();

      assertThat(
              between(rig.calls.counting(rig.table()), true, from, rig.table().currentSnapshot()))
          .map(change -> text(change.before()) + " " + text(change.after()))
          .containsExactly("1@1 1@2");
      assertThat(Set.copyOf(rig.filesRead)).as("the old row's file and the new one's").hasSize(2);
    }
  }

  private List<Outcome> compact(Rig rig) {
    return new Upkeep(rig.catalog(), Rig.NAME.toString(), scratch)
        .run(
            new UpkeepPolicy(UpkeepPolicy.Effort.THOROUGH, Duration.ofDays(1)),
            EnumSet.of(Chore.COMPACT));
  }

  private List<TableChanges.RowChange> between(
      Table table, boolean isKeyed, Snapshot from, Snapshot to) {
    List<TableChanges.RowChange> changes = new ArrayList<>();
    new TableChanges(table, isKeyed ? List.of("key") : List.of(), scratch)
        .between(from, to, changes::add);
    return changes;
  }

  private static String text(Record row) {
    return row.get(0) + "@" + row.get(1);
  }
}
