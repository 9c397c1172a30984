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
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

/** All times are in minutes. */
class LostEventsGuardTest {
  private static final long MINUTE = 60_000_000;
  private static final long WATERMARK = 1000 * MINUTE / 1000;
  private static final Windows TUMBLING = Windows.tumbling(Duration.ofMinutes(10));
  private static final List<RowData> THREE_PAIRS =
      List.of(row(0, 10, 2), row(10, 20, 2), row(20, 30, 2));

  private record Events(List<Long> times, boolean hasErasures) implements TimeRangeReader {
    @Override
    public void scan(List<Span> spans, Consumer<RowData> consumer) {
      for (long time : times) {
        consumer.accept(
            GenericRowData.of(Micros.toTimestamp(time * MINUTE), null, null, null, null, null));
      }
    }
  }

  @Test
  void aRowWhoseEventsAreGoneIsNeitherReplacedNorRemoved() {
    Events left = events(2, 21, 22);

    assertThat(restate(TUMBLING, THREE_PAIRS, left, left)).containsExactly("20: 2");
  }

  @Test
  void lateEventsDoNotMakeUpForLostOnes() {
    Events then = events(2, 11, 12, 21, 22);

    assertThat(restate(TUMBLING, THREE_PAIRS, then, events(2, 3, 4, 11, 12, 13, 21, 22)))
        .containsExactlyInAnyOrder("10: 3", "20: 2");
  }

  @Test
  void rowsFollowAnErasureButNotATrimBesideIt() {
    Events erased = new Events(events(2, 21).times, true);
    assertThat(restate(TUMBLING, THREE_PAIRS, erased, erased))
        .containsExactlyInAnyOrder("0: 1", "10 deleted", "20: 1");

    Events trimmedToo = new Events(events(12, 21).times, true);
    assertThat(restate(TUMBLING, THREE_PAIRS, trimmedToo, trimmedToo)).containsExactly("20: 1");
  }

  @Test
  void aSessionThatIsWithheldAbsorbsNoOther() {
    Windows sessions = new Windows.Sessions(Duration.ofMinutes(3));
    List<RowData> stored = List.of(row(0, 5, 2), row(6, 9, 1), row(20, 23, 1));

    assertThat(restate(sessions, stored, events(2, 6, 20), events(2, 4, 6, 20)))
        .containsExactly("20: 1");
  }

  private static List<String> restate(
      Windows windows, List<RowData> stored, Events then, Events now) {
    Rollup rollup =
        new Rollup(
            Stream.concat(
                    Stream.of(Column.of("at", Simple.TIMESTAMPTZ)), SystemColumns.KAFKA.stream())
                .toList(),
            "at",
            windows,
            List.of(),
            List.of(new Aggregate("n", Aggregate.Kind.COUNT, null)),
            Duration.ZERO,
            List.of());
    var tables =
        new WindowRepair.Snapshot(
            WATERMARK, (spans, rows) -> stored.forEach(rows), now, 2, Map.of());
    List<String> passed = new ArrayList<>();
    LostEventsGuard lost =
        new LostEventsGuard(
            rollup,
            tables,
            new LostEventsGuard.Earlier(WATERMARK, 1, then, false),
            row ->
                passed.add(
                    Micros.of(row.getTimestamp(0, 6)) / MINUTE
                        + (row.getRowKind() == RowKind.DELETE
                            ? " deleted"
                            : ": " + row.getLong(2))));
    new Restatement(rollup, tables, lost)
        .run(new Span(0, 100 * MINUTE), Restatement.Eventless.REMOVE);
    lost.flush();
    return passed;
  }

  private static Events events(long... times) {
    return new Events(LongStream.of(times).boxed().toList(), false);
  }

  private static RowData row(long start, long end, long events) {
    return GenericRowData.of(
        Micros.toTimestamp(start * MINUTE),
        Micros.toTimestamp(end * MINUTE),
        events,
        null,
        0L,
        events);
  }
}
