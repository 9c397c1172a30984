package io.tidewater.operators.rollup;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.SystemColumns;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What to aggregate, over which windows. {@link LiveRollup} computes it on a stream, and {@link
 * WindowRepair} from stored events, with the same code.
 *
 * @param input the columns of the events' rows, in their order
 * @param eventTime one of them, of a timestamp type
 * @param groupBy columns that are not nested; null is a group like any other
 * @param allowedLateness for how long after its end a fixed window still takes events, and is
 *     written again for them; sessions have none
 * @param dedupeBy events of one group and window that agree in these columns count once
 */
public record Rollup(
    List<Column> input,
    String eventTime,
    Windows windows,
    List<String> groupBy,
    List<Aggregate> aggregates,
    Duration allowedLateness,
    List<String> dedupeBy)
    implements Serializable {

  public static final Column WINDOW_START = Column.of("window_start", Simple.TIMESTAMPTZ);
  public static final Column WINDOW_END = Column.of("window_end", Simple.TIMESTAMPTZ);

  /** The aggregates that are null because their type cannot hold them; usually null itself. */
  public static final Column OVERFLOW = Column.of("_overflow", Simple.STRING);

  /** 0 in a row of the live job; else the version of the events that it was recomputed from. */
  public static final Column REPAIR = Column.of("_repair", Simple.LONG);

  /** The number of events in the row. */
  public static final Column EVENTS = Column.of("_events", Simple.LONG);

  /**
   * What orders the versions of a row: a repaired one beats a live one, and a fuller one a partial.
   */
  public static final List<String> ORDER_BY = List.of(REPAIR.name(), EVENTS.name());

  public Rollup {
    input = List.copyOf(input);
    groupBy = List.copyOf(groupBy);
    aggregates = List.copyOf(aggregates);
    dedupeBy = List.copyOf(dedupeBy);
    if (allowedLateness.isNegative()) {
      throw new IllegalArgumentException("The allowed lateness is negative: " + allowedLateness);
    }
  }

  /** The columns of the results: the window, the groups, the aggregates, then those above. */
  public List<Column> output() {
    List<Column> columns = new ArrayList<>(List.of(WINDOW_START, WINDOW_END));
    groupBy.forEach(name -> columns.add(Column.of(name, typeOf(name))));
    aggregates.forEach(
        aggregate -> columns.add(Column.of(aggregate.name(), resultType(aggregate))));
    columns.addAll(List.of(OVERFLOW, REPAIR, EVENTS));
    return List.copyOf(columns);
  }

  /** The columns that identify a result. The groups among them may be null. */
  public List<String> key() {
    return Stream.concat(Stream.of(WINDOW_START.name()), groupBy.stream()).toList();
  }

  /**
   * The columns that copies of an event agree in; none if every event counts. A change log's
   * connector sends some changes twice, so unless {@code dedupeBy} names a row, their ids count
   * too.
   */
  public List<String> copiesBy() {
    boolean namesARow =
        !dedupeBy.isEmpty() && !dedupeBy.contains(SystemColumns.SOURCE_POSITION.name());
    return namesARow || !input.contains(SystemColumns.SOURCE_CHANGE)
        ? dedupeBy
        : Stream.concat(dedupeBy.stream(), Stream.of(SystemColumns.SOURCE_CHANGE.name())).toList();
  }

  /** The input columns that the results depend on. */
  public Set<String> columnsUsed() {
    Set<String> names = new LinkedHashSet<>(List.of(eventTime));
    names.addAll(groupBy);
    aggregates.stream().map(Aggregate::column).filter(Objects::nonNull).forEach(names::add);
    names.addAll(copiesBy());
    return names;
  }

  /** In the order in which Flink's state holds them, which is the same however they are listed. */
  List<Aggregate> aggregatesAsStored() {
    return aggregates.stream()
        .sorted(
            Comparator.comparing((Aggregate each) -> each.kind().name())
                .thenComparing(each -> Objects.toString(each.column(), "")))
        .toList();
  }

  ColumnType resultType(Aggregate aggregate) {
    ColumnType type = aggregate.column() == null ? Simple.LONG : typeOf(aggregate.column());
    return aggregate
        .kind()
        .resultType(type)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "%s does not take column %s, of type %s"
                        .formatted(aggregate.kind(), aggregate.column(), type)));
  }

  ColumnType typeOf(String name) {
    return input.get(position(name)).type();
  }

  int position(String name) {
    for (int i = 0; i < input.size(); i++) {
      if (input.get(i).name().equals(name)) {
        return i;
      }
    }
    throw new IllegalArgumentException("The events have no column " + name);
  }
}
