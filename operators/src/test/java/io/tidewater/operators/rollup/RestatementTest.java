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
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class RestatementTest {
  private static final long MINUTE = 60_000_000;
  private static final List<Column> COLUMNS =
      Stream.concat(Stream.of(Column.of("at", Simple.TIMESTAMPTZ)), SystemColumns.KAFKA.stream())
          .toList();
  private static final Windows TUMBLING = Windows.tumbling(Duration.ofMinutes(10));
  private static final Windows SESSIONS = new Windows.Sessions(Duration.ofMinutes(3));
  static final List<Windows> WINDOWS =
      List.of(
          TUMBLING,
          new Windows.Fixed(Duration.ofMinutes(25), Duration.ofMinutes(10), null),
          SESSIONS);

  @ParameterizedTest
  @FieldSource("WINDOWS")
  void stretchesGiveEachOverlappingWindowOnce(Windows windows) {
    long[] times = new Random(1).longs(150, -200, 200).toArray();
    List<String> all = restate(windows, times, List.of(), -1000, 1000, 1000, Integer.MAX_VALUE);
    assertThat(restate(windows, times, List.of(), -97, 131, 1000, 3))
        .hasSizeGreaterThan(15)
        .containsExactlyInAnyOrderElementsOf(
            all.stream().filter(row -> field(row, 0) < 131 && field(row, 1) > -97).toList());
  }

  @Test
  void aLongSessionIsWholeAndAbsorbsRowsOutsideTheRange() {
    long[] times = LongStream.rangeClosed(0, 50).map(step -> 2 * step).toArray();
    assertThat(
            restate(
                SESSIONS,
                times,
                List.of(new Span(0, 10), new Span(90, 103), new Span(110, 113)),
                49,
                51,
                1000,
                3))
        .containsExactlyInAnyOrder("0 103 51", "90 deleted");
  }

  @Test
  void aRowWithoutEventsGoesUnlessItIsBeforeAllOfThemOrOpen() {
    List<Span> stored =
        List.of(
            new Span(0, 10),
            new Span(10, 20),
            new Span(20, 30),
            new Span(30, 40),
            new Span(40, 50));
    assertThat(restate(TUMBLING, new long[] {15, 35}, stored, 0, 50, 39, 3))
        .containsExactlyInAnyOrder("10 20 1", "20 deleted");
    assertThat(restate(TUMBLING, new long[] {-500}, stored, 20, 30, 39, 3))
        .containsExactly("20 deleted");
  }

  /** All times are in minutes. A row is its start, its end and its count. */
  private static List<String> restate(
      Windows windows,
      long[] times,
      List<Span> stored,
      long from,
      long to,
      long watermark,
      int eventsInStretch) {
    Rollup rollup =
        new Rollup(
            COLUMNS,
            "at",
            windows,
            List.of(),
            List.of(new Aggregate("n", Aggregate.Kind.COUNT, null)),
            Duration.ZERO,
            List.of());
    var tables =
        new WindowRepair.Snapshot(
            watermark * MINUTE / 1000,
            (spans, rows) ->
                stored.forEach(
                    window -> rows.accept(GenericRowData.of(at(window.start()), at(window.end())))),
            (spans, rows) ->
                LongStream.of(times)
                    .forEach(
                        time ->
                            rows.accept(GenericRowData.of(at(time), null, null, null, null, null))),
            1,
            Map.of());
    List<String> rows = new ArrayList<>();
    new Restatement(
            rollup,
            tables,
            row ->
                rows.add(
                    minute(row, 0)
                        + " "
                        + (row.getRowKind() == RowKind.DELETE
                            ? "deleted"
                            : minute(row, 1) + " " + row.getLong(2))),
            eventsInStretch)
        .run(new Span(from * MINUTE, to * MINUTE), Restatement.Eventless.REMOVE);
    return rows;
  }

  private static TimestampData at(long minute) {
    return Micros.toTimestamp(minute * MINUTE);
  }

  private static long minute(RowData row, int position) {
    return Micros.of(row.getTimestamp(position, 6)) / MINUTE;
  }

  private static long field(String row, int index) {
    return Long.parseLong(row.split(" ", -1)[index]);
  }
}
