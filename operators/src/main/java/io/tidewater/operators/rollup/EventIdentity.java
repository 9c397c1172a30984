package io.tidewater.operators.rollup;

import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.rollup.internal.ColumnPacker;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/**
 * Says which events are copies of each other: those of one group that agree in {@code dedupeBy} and
 * lie in one slice or, for sessions, at one instant. That bounds for how long a copy can turn up.
 */
final class EventIdentity {
  private final Aggregator aggregator;
  private final WindowTimes timeline;
  private final ColumnPacker ids;
  private final ColumnPacker inputs;
  private final int changeId;

  EventIdentity(Rollup rollup) {
    this.aggregator = new Aggregator(rollup);
    this.timeline = new WindowTimes(rollup);
    this.ids =
        new ColumnPacker(
            rollup.input(),
            Stream.concat(rollup.groupBy().stream(), rollup.copiesBy().stream().sorted()).toList());
    List<String> aggregated =
        rollup.aggregates().stream()
            .map(Aggregate::column)
            .filter(Objects::nonNull)
            .distinct()
            .sorted()
            .toList();
    this.inputs = new ColumnPacker(rollup.input(), aggregated);
    this.changeId =
        rollup.dedupeBy().isEmpty() ? rollup.position(SystemColumns.SOURCE_CHANGE.name()) : -1;
  }

  String of(RowData event) {
    return ids.pack(event) + timeline.pieceStart(aggregator.timeOf(event));
  }

  /** Whether nothing could show another event to be a copy of this one. */
  boolean isUnique(RowData event) {
    return changeId >= 0 && event.isNullAt(changeId);
  }

  /** What the event adds to its windows. */
  String contentOf(RowData event) {
    return inputs.pack(event);
  }

  long forgetAt(RowData event) {
    return timeline.lateFrom(aggregator.timeOf(event));
  }
}
