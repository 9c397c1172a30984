package io.tidewater.operators.rollup;

import io.tidewater.operators.decode.SystemColumns;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.apache.flink.table.data.RowData;

/** One pass over stored events, which adds up those of some groups in some spans of time. */
final class Recomputation {

  /** How much further each try looks for the ends of a session. */
  static final int WIDENING = 4;

  /** Where in Kafka an event came from. */
  record Origin(String topic, int epoch, int partition, long offset) {}

  private final Pieces pieces;
  private final Map<String, List<Span>> spans = new HashMap<>();
  private final Set<Origin> found = new HashSet<>();
  private final int topic;
  private final int epoch;
  private final int partition;
  private final int offset;

  /** Scans the events, and notes which of the sought ones are among them. */
  Recomputation(
      Rollup rollup, Map<String, List<Span>> wanted, Set<Origin> sought, StoredRows events) {
    Aggregator aggregator = new Aggregator(rollup);
    this.pieces = new Pieces(aggregator, new Timeline(rollup));
    this.topic = rollup.position(SystemColumns.TOPIC.name());
    this.epoch = rollup.position(SystemColumns.EPOCH.name());
    this.partition = rollup.position(SystemColumns.PARTITION.name());
    this.offset = rollup.position(SystemColumns.OFFSET.name());
    wanted.forEach((group, ofGroup) -> spans.put(group, Span.union(ofGroup)));

    Identity identity = rollup.dedupeBy().isEmpty() ? null : new Identity(rollup);
    Map<String, RowData> lastCopies = new HashMap<>();
    BinaryOperator<RowData> later =
        BinaryOperator.maxBy(
            Comparator.comparingLong(aggregator::timeOf)
                .thenComparing(
                    this::originOf,
                    Comparator.comparingInt(Origin::epoch)
                        .thenComparingLong(Origin::offset)
                        .thenComparingInt(Origin::partition)
                        .thenComparing(Origin::topic)));
    events.scan(
        Span.union(spans.values().stream().flatMap(List::stream).toList()),
        event -> {
          String group = aggregator.groupOf(event);
          long time = aggregator.timeOf(event);
          if (!covers(group, Span.at(time))) {
            return;
          }
          if (!sought.isEmpty() && sought.contains(originOf(event))) {
            found.add(originOf(event));
          }
          if (identity == null) {
            pieces.add(group, time, event);
          } else {
            lastCopies.merge(identity.of(event), event, later);
          }
        });
    lastCopies
        .values()
        .forEach(event -> pieces.add(aggregator.groupOf(event), aggregator.timeOf(event), event));
  }

  Pieces pieces() {
    return pieces;
  }

  /** Whether every event of the group in this span was seen. */
  boolean covers(String group, Span span) {
    return span.isWithin(spans.getOrDefault(group, List.of()));
  }

  boolean hasFound(Origin origin) {
    return found.contains(origin);
  }

  /** Rows that another engine wrote may have no coordinates. */
  private Origin originOf(RowData event) {
    return event.isNullAt(topic)
            || event.isNullAt(epoch)
            || event.isNullAt(partition)
            || event.isNullAt(offset)
        ? new Origin("", -1, -1, -1)
        : new Origin(
            event.getString(topic).toString(),
            event.getInt(epoch),
            event.getInt(partition),
            event.getLong(offset));
  }
}
