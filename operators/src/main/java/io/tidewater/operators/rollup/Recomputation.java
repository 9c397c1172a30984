package io.tidewater.operators.rollup;

import io.tidewater.operators.decode.SystemColumns;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Adds up the stored events of some groups in some spans of time. */
final class Recomputation {

  /** How much further each try looks for the ends of a session. */
  static final int WIDENING = 4;

  /** De-duplication holds at most this many events. More are taken a share at a time. */
  private static final int MAX_IN_MEMORY = 500_000;

  private final Rollup rollup;
  private final Aggregator aggregator;
  private final TimeRangeReader events;
  private final PartialAggregates pieces;
  private final Consumer<RowData> counted;
  private final List<Span> ofOthers;
  private final Map<String, List<Span>> spans = new HashMap<>();

  /** Scans the events. */
  Recomputation(Rollup rollup, Map<String, List<Span>> wanted, TimeRangeReader events) {
    this(rollup, wanted, List.of(), events, null);
  }

  /** Scans the events of all groups in one span. */
  Recomputation(Rollup rollup, Span span, TimeRangeReader events) {
    this(rollup, Map.of(), List.of(span), events, null);
  }

  private Recomputation(
      Rollup rollup,
      Map<String, List<Span>> wanted,
      List<Span> ofOthers,
      TimeRangeReader events,
      @Nullable Consumer<RowData> instead) {
    this.ofOthers = ofOthers;
    this.rollup = rollup;
    this.aggregator = new Aggregator(rollup);
    this.events = events;
    this.pieces = new PartialAggregates(aggregator, new WindowTimes(rollup));
    this.counted = instead == null ? this::add : instead;
    wanted.forEach((group, ofGroup) -> spans.put(group, Span.union(ofGroup)));
    if (rollup.copiesBy().isEmpty()) {
      scan(counted);
    } else {
      addLastCopies(0, 1);
    }
  }

  /** Passes on the events that would be added up. */
  static void forEachEvent(
      Rollup rollup,
      Map<String, List<Span>> wanted,
      TimeRangeReader events,
      Consumer<RowData> consumer) {
    if (!wanted.isEmpty()) {
      var unused = new Recomputation(rollup, wanted, List.of(), events, consumer);
    }
  }

  PartialAggregates pieces() {
    return pieces;
  }

  /** Whether every event of the group in this span was seen. */
  boolean covers(String group, Span span) {
    return span.isWithin(spans.getOrDefault(group, ofOthers));
  }

  /** Adds the last copy of each event whose id falls into this share of so many. */
  private void addLastCopies(long share, long shares) {
    EventIdentity identity = new EventIdentity(rollup);
    BinaryOperator<RowData> later = BinaryOperator.maxBy(copyOrder());
    Map<String, RowData> lastCopies = new HashMap<>();
    long[] leftOut = {0};
    scan(
        event -> {
          if (identity.isUnique(event)) {
            if (shares == 1) {
              counted.accept(event);
            }
            return;
          }
          String id = identity.of(event);
          if (Math.floorMod(id.hashCode(), shares) == share) {
            if (lastCopies.size() < MAX_IN_MEMORY || shares > Integer.MAX_VALUE) {
              lastCopies.merge(id, event, later);
            } else {
              leftOut[0]++;
            }
          }
        });
    if (leftOut[0] == 0) {
      lastCopies.values().forEach(counted);
      return;
    }
    lastCopies.clear();
    long split = 2 * (1 + leftOut[0] / MAX_IN_MEMORY);
    for (long i = 0; i < split; i++) {
      addLastCopies(share + i * shares, shares * split);
    }
  }

  private void scan(Consumer<RowData> consumer) {
    events.scan(
        Span.union(
            Stream.concat(spans.values().stream(), Stream.of(ofOthers))
                .flatMap(List::stream)
                .toList()),
        event -> {
          if (covers(aggregator.groupOf(event), Span.at(aggregator.timeOf(event)))) {
            consumer.accept(event);
          }
        });
  }

  private void add(RowData event) {
    pieces.add(aggregator.groupOf(event), aggregator.timeOf(event), event);
  }

  /** By event time, then by the place in Kafka. A row that another engine wrote has none. */
  private Comparator<RowData> copyOrder() {
    int epoch = rollup.position(SystemColumns.EPOCH.name());
    int offset = rollup.position(SystemColumns.OFFSET.name());
    int partition = rollup.position(SystemColumns.PARTITION.name());
    int topic = rollup.position(SystemColumns.TOPIC.name());
    return Comparator.comparingLong(aggregator::timeOf)
        .thenComparingInt(event -> event.isNullAt(epoch) ? -1 : event.getInt(epoch))
        .thenComparingLong(event -> event.isNullAt(offset) ? -1 : event.getLong(offset))
        .thenComparingInt(event -> event.isNullAt(partition) ? -1 : event.getInt(partition))
        .thenComparing(event -> event.isNullAt(topic) ? "" : event.getString(topic).toString());
  }
}
