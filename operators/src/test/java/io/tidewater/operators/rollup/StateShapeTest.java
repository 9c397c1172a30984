package io.tidewater.operators.rollup;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.rollup.Aggregate.Kind;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A job refuses state of another shape, and savepoints hold this text. */
class StateShapeTest {
  @Test
  void namesAllThatTheStateDependsOn() {
    Rollup rollup =
        new Rollup(
            List.of(
                Column.of("at", Simple.TIMESTAMPTZ),
                Column.of("till", Simple.INT),
                Column.of("id", new ColumnType.Fixed(16)),
                Column.of("amount", new ColumnType.Decimal(12, 2)),
                Column.of("tags", new ColumnType.ListOf(Simple.STRING)),
                Column.of("unused", Simple.STRING)),
            "at",
            new Windows.Fixed(Duration.ofDays(2), Duration.ofDays(1), ZoneId.of("Europe/Oslo")),
            List.of("till"),
            List.of(
                new Aggregate("least", Kind.MIN, "amount"),
                new Aggregate("tagged", Kind.COUNT, "tags"),
                new Aggregate("sales", Kind.COUNT, null)),
            Duration.ofMinutes(5),
            List.of("till", "id"));

    assertThat(StateShape.of(rollup))
        .isEqualTo(
            "event-time at; window PT48H every PT24H in Europe/Oslo; allowed-lateness PT5M; group-by (till int); aggregates count(), count(tags nested), min(amount decimal(12,2)); dedupe-by (id fixed[16], till int)");
  }
}
