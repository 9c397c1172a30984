package io.tidewater.sinks.internal.changes;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.Rig;
import io.tidewater.sinks.internal.changes.InputStep.Kind;
import io.tidewater.sinks.internal.files.LiveFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which steps a view takes, whose results are made of rows within an hour of each other. */
class TimeBoundTest {
  private static final Schema SCHEMA =
      new Schema(optional(1, "at", Types.TimestampType.withZone()));
  private static final long MINUTE = 60_000;

  private final TimeBound bound =
      new TimeBound(List.of(new TimeColumn(SCHEMA.findField(1))), Duration.ofHours(1));
  private final FollowedTable followed = new FollowedTable("db.rows", "", "", List.of());
  private final KnownFiles known = new KnownFiles(followed);
  private LoadedTimes times = LoadedTimes.BLANK;
  private Rig rig;
  private Rig.Job writer;

  @BeforeEach
  void loadADay(@TempDir Path scratch) {
    rig = new Rig(SCHEMA, PartitionSpec.unpartitioned(), scratch, Rig.Writes.APPENDS, Map.of());
    writer = rig.start("live");
    append(0, 600, 1440);
    assertThat(steps()).containsExactly(Kind.WHOLE, Kind.MUTED);
  }

  @AfterEach
  void close() {
    writer.close();
  }

  @Test
  void aSteadyStreamKeepsOnlyItsLastHours() {
    for (int minute = 1450; minute < 2000; minute += 30) {
      append(minute);
      assertThat(steps()).startsWith(Kind.CHANGE);
      assertThat(isLoaded(minute - 60)).isTrue();
      assertThat(isLoaded(minute - 240)).isFalse();
    }
  }

  @Test
  void aLateRowFirstBringsBackItsNeighboursAndNoOthers() {
    append(620, 1441);
    assertThat(steps()).containsExactly(Kind.MUTED, Kind.CHANGE);
    assertThat(List.of(isLoaded(560), isLoaded(680), isLoaded(1440))).containsOnly(true);
    assertThat(List.of(isLoaded(0), isLoaded(1000))).containsOnly(false);
  }

  @Test
  void rowsWithoutATimeAreEachOthersNeighbours() {
    writer.commit(GenericRowData.of((Object) null));
    assertThat(steps()).containsExactly(Kind.CHANGE);
    assertThat(times.loaded().has(TimeRanges.NULL_TIME)).isTrue();
  }

  @Test
  void aCompactionNeedsNoRows() {
    append(1441);
    steps();
    rig.compact();
    assertThat(steps()).containsExactly(Kind.CHANGE);
    assertThat(isLoaded(600)).isFalse();
  }

  @Test
  void afterADeleteOrARollbackTheViewIsComputedAfresh() {
    long first = rig.table().currentSnapshot().snapshotId();
    append(1441);
    steps();
    rig.table().manageSnapshots().rollbackTo(first).commit();
    assertThat(steps()).containsExactly(Kind.MUTED, Kind.WHOLE, Kind.MUTED);

    rig.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    assertThat(steps()).containsExactly(Kind.MUTED, Kind.WHOLE);
  }

  @Test
  void aTableThatOftenLosesRowsIsKeptWholeUntilThatEnds() {
    List<List<Kind>> taken = new ArrayList<>();
    for (int round = 0; round < 4; round++) {
      long before = rig.table().currentSnapshot().snapshotId();
      append(1441);
      steps();
      writer.close();
      rig.table().manageSnapshots().rollbackTo(before).commit();
      writer = rig.start("live");
      taken.add(steps());
    }
    assertThat(taken)
        .containsExactly(
            List.of(Kind.MUTED, Kind.WHOLE, Kind.MUTED),
            List.of(Kind.MUTED, Kind.WHOLE),
            List.of(Kind.CHANGE),
            List.of(Kind.CHANGE));
    assertThat(times.loaded().isAll()).isTrue();

    for (int move = 0; move < Long.SIZE; move++) {
      times = times.afterMove(TimeRanges.NONE, TimeRanges.NONE);
    }
    assertThat(steps()).containsExactly(Kind.MUTED);
    assertThat(isLoaded(600)).isFalse();
  }

  private void append(long... minutes) {
    writer.commit(
        Arrays.stream(minutes)
            .mapToObj(minute -> GenericRowData.of(TimestampData.fromEpochMillis(minute * MINUTE)))
            .toArray(RowData[]::new));
  }

  private boolean isLoaded(long minute) {
    return times.loaded().has(minute * MINUTE);
  }

  /** Takes steps until there is nothing to do. */
  private List<Kind> steps() {
    Table table = rig.table();
    LiveFiles newest = LiveFiles.withStats(table, Set.of(1)).at(table.currentSnapshot());
    List<Kind> kinds = new ArrayList<>();
    while (true) {
      TimeBound.Choice choice =
          bound.choose(
              times, List.of(known), List.of(newest), known.snapshot() != newest.mark().id());
      if (choice == null) {
        return kinds;
      }
      known.moveTo(followed, choice.files().get(0), (lowest, rows) -> lowest, Long.MAX_VALUE);
      times = choice.after();
      kinds.add(choice.kind());
      assertThat(kinds).hasSizeLessThan(5);
    }
  }
}
