package io.tidewater.operators.rollup;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.rollup.internal.Micros;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

/** Sessions that are recomputed after some of their events were erased. Times are in minutes. */
class SplitSessionsTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final long MINUTE = 60_000_000;
  private static final long GAP = 5;
  private static final Rollup ROLLUP =
      new Rollup(
          Stream.concat(
                  Stream.of(Column.of("at", Simple.TIMESTAMPTZ)), SystemColumns.KAFKA.stream())
              .toList(),
          "at",
          new Windows.Sessions(Duration.ofMinutes(GAP)),
          List.of(),
          List.of(new Aggregate("n", Aggregate.Kind.COUNT, null)),
          Duration.ZERO,
          List.of());

  private record Row(long end, long count) {}

  private final TreeSet<Long> events = new TreeSet<>();
  private final NavigableMap<Long, Row> rows = new TreeMap<>();

  @Test
  void everyEventThatIsLeftStaysInExactlyOneRow() {
    for (long seed = SEED; seed < SEED + 300; seed++) {
      Random random = new Random(seed);
      events.clear();
      rows.clear();
      random.longs(40, 0, 150).forEach(events::add);
      rows.putAll(sessions());
      events.removeIf(time -> random.nextInt(4) == 0);

      for (int step = 0; step < 4; step++) {
        long time = random.nextLong(150);
        if (random.nextInt(3) == 0) {
          List<RowData> changes = new ArrayList<>();
          new Restatement(ROLLUP, tables(1000), changes::add)
              .run(new Span(time * MINUTE, (time + 3) * MINUTE), Restatement.Eventless.REMOVE);
          apply(changes);
        } else if (events.add(time)) {
          apply(holding(time).recompute(tables(1000), List.of()).rows());
          Map.Entry<Long, Row> session = sessions().floorEntry(time);
          assertThat(rows).as("seed %d", seed).contains(session);
        }
        long end = Long.MIN_VALUE;
        for (Map.Entry<Long, Row> row : rows.entrySet()) {
          assertThat(row.getKey()).as("seed %d: %s", seed, rows).isGreaterThanOrEqualTo(end);
          end = row.getValue().end;
        }
        for (long event : events) {
          assertThat(rows.headMap(event, true).values())
              .as("seed %d: the row of %d in %s", seed, event, rows)
              .anyMatch(row -> event < row.end);
        }
      }
    }
  }

  @Test
  void aPartOfASessionThatTheLiveJobHoldsOpenWaitsForItsRow() {
    // The live job has 10, 14, 18 and 22 in one session. 14 is erased, and 9 comes late.
    events.addAll(List.of(9L, 10L, 18L, 22L));
    WindowRepair repair = holding(9);

    assertThat(repair.recompute(tables(21), List.of()).rows()).isEmpty();
    assertThat(repair.waiting()).isEqualTo(1);

    rows.put(10L, new Row(27, 4));
    apply(repair.recompute(tables(27), List.of()).rows());
    assertThat(rows).isEqualTo(Map.of(9L, new Row(15, 2), 18L, new Row(27, 2)));
    assertThat(repair.waiting()).isZero();
  }

  private NavigableMap<Long, Row> sessions() {
    NavigableMap<Long, Row> sessions = new TreeMap<>();
    for (long time : events) {
      Map.Entry<Long, Row> last = sessions.lastEntry();
      if (last != null && time < last.getValue().end) {
        sessions.put(last.getKey(), new Row(time + GAP, last.getValue().count + 1));
      } else {
        sessions.put(time, new Row(time + GAP, 1));
      }
    }
    return sessions;
  }

  private static WindowRepair holding(long time) {
    WindowRepair repair = new WindowRepair(ROLLUP);
    repair.hold(new LateEvent("", time * MINUTE, Long.MAX_VALUE, false, 0, 0));
    return repair;
  }

  /** Of one version, a delete beats a row. */
  private void apply(List<RowData> changes) {
    changes.stream()
        .filter(row -> row.getRowKind() != RowKind.DELETE)
        .forEach(row -> rows.put(minute(row, 0), new Row(minute(row, 1), row.getLong(2))));
    changes.stream()
        .filter(row -> row.getRowKind() == RowKind.DELETE)
        .forEach(row -> rows.remove(minute(row, 0)));
  }

  private WindowRepair.Snapshot tables(long watermark) {
    return new WindowRepair.Snapshot(
        watermark * MINUTE / 1000,
        (spans, out) ->
            rows.forEach((start, row) -> out.accept(GenericRowData.of(at(start), at(row.end)))),
        new TimeRangeReader() {
          @Override
          public void scan(List<Span> spans, Consumer<RowData> out) {
            events.forEach(
                time -> out.accept(GenericRowData.of(at(time), null, null, null, null, null)));
          }

          @Override
          public boolean hasErasures() {
            return true;
          }
        },
        1,
        Map.of());
  }

  private static TimestampData at(long minute) {
    return Micros.toTimestamp(minute * MINUTE);
  }

  private static long minute(RowData row, int position) {
    return Micros.of(row.getTimestamp(position, 6)) / MINUTE;
  }
}
