package io.tidewater.sinks;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.Rig.Writes;
import io.tidewater.sinks.upkeep.Chore;
import io.tidewater.sinks.upkeep.Outcome;
import io.tidewater.sinks.upkeep.Upkeep;
import io.tidewater.sinks.upkeep.UpkeepPolicy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A day of one-minute commits into one partition, with a round of upkeep after every ten. */
@Tag("soak")
@Execution(ExecutionMode.CONCURRENT)
class SimulatedDayTest {
  private static final int COMMITS = 1_440;
  private static final int ROWS_IN_COMMIT = 200;
  private static final int KEYS = 50_000;
  private static final int MAX_FILES = 200;
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "key", Types.LongType.get()),
          optional(2, "version", Types.LongType.get()),
          optional(3, "value", Types.LongType.get()));
  private static final UpkeepPolicy STEADY =
      new UpkeepPolicy(UpkeepPolicy.Effort.STEADY, Duration.ofDays(3));
  private static final Map<String, String> FEW_SNAPSHOTS =
      Map.of(
          TableProperties.FORMAT_VERSION, "3",
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
          TableProperties.MAX_SNAPSHOT_AGE_MS, "1",
          TableProperties.MIN_SNAPSHOTS_TO_KEEP, "5");

  private final Map<Long, Long> versions = new HashMap<>();
  private long written;
  private long rewritten;
  private long mostFiles;
  private long seenSequence;

  @ParameterizedTest
  @EnumSource
  void leavesFewFiles(Writes writes, @TempDir Path scratch) {
    long seed = Long.getLong("seed", 0);
    System.out.println("SimulatedDayTest: -Dseed=" + seed);
    Random random = new Random(seed);
    Rig rig = new Rig(SCHEMA, PartitionSpec.unpartitioned(), scratch, writes, FEW_SNAPSHOTS);
    Upkeep upkeep = new Upkeep(rig.catalog(), Rig.NAME.toString(), scratch);
    Set<Chore> merging = EnumSet.of(Chore.COMPACT, Chore.TOMBSTONES, Chore.MANIFESTS);
    try (Rig.Job job = rig.start("live")) {
      for (int minute = 1; minute <= COMMITS; minute++) {
        job.commit(rowsOf(minute, writes, random));
        if (minute % 10 == 0) {
          assertThat(upkeep.run(STEADY, merging))
              .map(Outcome::redone)
              .allMatch(redone -> redone == 0);
        }
        if (minute % 20 == 0) {
          tally(rig.table());
          upkeep.run(STEADY, Set.of(Chore.EXPIRE));
        }
      }
    }
    System.out.printf(
        Locale.ROOT,
        "A day of %s: %s data files left, %d at most; %,d bytes written, %,d rewritten (%.2f times)%n",
        writes,
        rig.table().currentSnapshot().summary().get(SnapshotSummary.TOTAL_DATA_FILES_PROP),
        mostFiles,
        written,
        rewritten,
        (double) rewritten / written);

    assertThat(mostFiles).isBetween(1L, (long) MAX_FILES);
    // A row is rewritten once for each tenfold growth of its file.
    assertThat(rewritten).isLessThan(4 * written);
    Map<Long, Long> found =
        TestTables.rows(rig.table()).stream()
            .collect(
                Collectors.toMap(row -> row.get(0, Long.class), row -> row.get(1, Long.class)));
    assertThat(found).isEqualTo(versions);
  }

  private RowData[] rowsOf(int minute, Writes writes, Random random) {
    RowData[] rows = new RowData[ROWS_IN_COMMIT];
    for (int i = 0; i < rows.length; i++) {
      long version = (long) minute * ROWS_IN_COMMIT + i;
      long key = writes == Writes.APPENDS ? version : random.nextInt(KEYS);
      rows[i] = GenericRowData.of(key, version, random.nextLong());
      if (writes == Writes.UPSERTS && random.nextInt(20) == 0) {
        rows[i].setRowKind(RowKind.DELETE);
        versions.remove(key);
      } else {
        versions.put(key, version);
      }
    }
    return rows;
  }

  private void tally(Table table) {
    for (Snapshot snapshot : table.snapshots()) {
      if (snapshot.sequenceNumber() > seenSequence) {
        long bytes = 0;
        for (DataFile file :
            SnapshotChanges.builderFor(table).snapshot(snapshot).build().addedDataFiles()) {
          bytes += file.fileSizeInBytes();
        }
        if (snapshot.operation().equals(DataOperations.REPLACE)) {
          rewritten += bytes;
        } else {
          written += bytes;
        }
        mostFiles =
            Math.max(
                mostFiles,
                Long.parseLong(snapshot.summary().get(SnapshotSummary.TOTAL_DATA_FILES_PROP)));
      }
    }
    seenSequence = table.currentSnapshot().sequenceNumber();
  }
}
