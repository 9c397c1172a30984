package io.tidewater.operators.rollup;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.SystemColumns;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.Test;

class RecomputationTest {
  private static final int IDS = 600_000;

  @Test
  void moreEventsThanFitInMemoryAreDeduplicatedAShareAtATime() {
    List<Column> columns =
        Stream.concat(
                Stream.of(
                    Column.of("at", Simple.TIMESTAMPTZ),
                    Column.of("id", Simple.INT),
                    Column.of("copy", Simple.INT)),
                SystemColumns.KAFKA.stream())
            .toList();
    Rollup rollup =
        new Rollup(
            columns,
            "at",
            Windows.tumbling(Duration.ofHours(1)),
            List.of(),
            List.of(new Aggregate("copies", Aggregate.Kind.SUM, "copy")),
            Duration.ZERO,
            List.of("id"));
    AtomicInteger scans = new AtomicInteger();
    TimeRangeReader events =
        (spans, consumer) -> {
          scans.incrementAndGet();
          for (int i = 0; i < IDS + 1000; i++) {
            consumer.accept(
                GenericRowData.of(
                    TimestampData.fromEpochMillis(i / IDS),
                    i % IDS,
                    i / IDS,
                    null,
                    null,
                    null,
                    null,
                    null));
          }
        };
    Span hour = new Span(0, 3_600_000_000L);

    RowData row =
        new Recomputation(rollup, Map.of("", List.of(hour)), events)
            .pieces()
            .of("")
            .get(0L)
            .totals
            .toRow("", hour, 1);

    assertThat(scans).hasValue(3);
    assertThat(row.getLong(2)).as("later copies that count").isEqualTo(1000);
    assertThat(row.getLong(5)).as("events").isEqualTo(IDS);
  }
}
