package io.tidewater.operators.rollup;

import io.tidewater.operators.rollup.internal.Micros;
import io.tidewater.watermarks.WatermarkPolicy;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;

/** Finds the stored events of the windows that are open, for a job that has lost them. */
public final class OpenWindows {

  private OpenWindows() {}

  /** Passes on each event with a window that has not closed at this watermark, in milliseconds. */
  public static void forEachEvent(
      Rollup rollup, long watermark, TimeRangeReader events, Consumer<RowData> consumer) {
    if (watermark == WatermarkPolicy.NONE) {
      events.scan(List.of(new Span(Long.MIN_VALUE, Long.MAX_VALUE)), consumer);
      return;
    }
    Aggregator aggregator = new Aggregator(rollup);
    WindowTimes timeline = new WindowTimes(rollup);
    long now = Micros.ofMillis(watermark);
    if (timeline.grid != null) {
      events.scan(
          from(timeline.grid.firstOpenStart(now)),
          event -> {
            if (timeline.lateFrom(aggregator.timeOf(event)) > now) {
              consumer.accept(event);
            }
          });
      return;
    }
    Map<String, Long> starts = openSessionStarts(rollup, now, events);
    if (!starts.isEmpty()) {
      events.scan(
          from(starts.values().stream().mapToLong(Long::longValue).min().orElseThrow()),
          event -> {
            if (aggregator.timeOf(event)
                >= starts.getOrDefault(aggregator.groupOf(event), Long.MAX_VALUE)) {
              consumer.accept(event);
            }
          });
    }
  }

  /**
   * Where each group's first open session starts. A session has no set length, so look ever
   * further.
   */
  private static Map<String, Long> openSessionStarts(
      Rollup rollup, long now, TimeRangeReader events) {
    Rollup timesOnly =
        new Rollup(
            rollup.input(),
            rollup.eventTime(),
            rollup.windows(),
            rollup.groupBy(),
            List.of(),
            Duration.ZERO,
            List.of());
    Aggregator aggregator = new Aggregator(timesOnly);
    WindowTimes timeline = new WindowTimes(timesOnly);
    Map<String, Long> starts = new HashMap<>();
    for (long reach = Recomputation.WIDENING * timeline.gap; ; reach *= Recomputation.WIDENING) {
      long from = now - reach;
      boolean isFirstLook = starts.isEmpty();
      PartialAggregates sessions = new PartialAggregates(aggregator, timeline);
      events.scan(
          from(from),
          event -> {
            long time = aggregator.timeOf(event);
            String group = aggregator.groupOf(event);
            if (time >= from && (isFirstLook || starts.containsKey(group))) {
              sessions.add(group, time, event);
            }
          });
      sessions
          .byGroup()
          .forEach(
              (group, ofGroup) ->
                  ofGroup.values().stream()
                      .filter(session -> session.end > now)
                      .findFirst()
                      .ifPresent(session -> starts.put(group, session.start)));
      if (starts.values().stream().allMatch(start -> start - timeline.gap >= from)) {
        return starts;
      }
    }
  }

  private static List<Span> from(long start) {
    return List.of(new Span(start, Long.MAX_VALUE));
  }
}
