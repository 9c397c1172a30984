package io.tidewater.jobs.view.query.plan;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/**
 * Finds how near in time the input rows are that make a row of the result.
 *
 * <p>Each row of each operator is given a time of its own: a scan's is its column, a group's is its
 * bucket, and a join's is that of one side. All else is measured from that time.
 */
public final class TimeLocality {
  /** Choices of the tables' columns that are tried. */
  private static final int MAX_CHOICES = 1024;

  /**
   * The span of the input rows, with each table's column; and whether it also holds across equal
   * rows.
   */
  public record Found(Map<String, String> columns, Duration reach, boolean isInResult) {}

  /** The times of the input rows that can decide a row, and those of its columns that are times. */
  private record Rows(TimeOffsets deciders, Map<Integer, RowTime> times) {
    /** Measured from another time, which the present one follows by these offsets. */
    Rows plus(TimeOffsets move) {
      Map<Integer, RowTime> moved = new TreeMap<>();
      times.forEach((column, time) -> moved.put(column, time.plus(move)));
      return new Rows(deciders.plus(move), moved);
    }
  }

  private final Map<String, String> columns;
  private final Map<PlanNode, Rows> known = new HashMap<>();

  private TimeLocality(Map<String, String> columns) {
    this.columns = columns;
  }

  /** Empty unless the query combines rows, and only such as are near in time. */
  public static Optional<Found> of(QueryPlan plan) {
    if (plan.nodes().stream()
        .noneMatch(
            node ->
                node.isTopN()
                    || node.kind().equals("join")
                    || node.kind().equals("group-aggregate"))) {
      return Optional.empty();
    }
    return choices(plan).stream()
        .flatMap(choice -> new TimeLocality(choice).find(plan).stream())
        .min(Comparator.comparing(Found::reach));
  }

  private static List<Map<String, String>> choices(QueryPlan plan) {
    Map<String, Set<String>> candidates = new TreeMap<>();
    for (PlanNode node : plan.nodes()) {
      if (node.kind().equals("table-source-scan")) {
        List<String> times =
            node.fields().stream()
                .filter(field -> field.getType().is(LogicalTypeFamily.TIMESTAMP))
                .map(RowType.RowField::getName)
                .toList();
        candidates.computeIfAbsent(node.table(), table -> new TreeSet<>(times)).retainAll(times);
      }
    }
    List<Map<String, String>> choices = List.of(Map.of());
    for (Map.Entry<String, Set<String>> table : candidates.entrySet()) {
      List<Map<String, String>> longer = new ArrayList<>();
      for (Map<String, String> choice : choices) {
        for (String column : table.getValue()) {
          Map<String, String> next = new TreeMap<>(choice);
          next.put(table.getKey(), column);
          longer.add(next);
        }
      }
      choices = longer.subList(0, Math.min(longer.size(), MAX_CHOICES));
    }
    return choices;
  }

  private Optional<Found> find(QueryPlan plan) {
    for (PlanNode node : plan.nodes()) {
      Optional<Rows> rows = rowsOf(node);
      if (rows.isEmpty()) {
        return Optional.empty();
      }
      known.put(node, rows.get());
    }
    Rows result = known(plan.sink());
    OptionalLong blur =
        result.times.values().stream()
            .filter(time -> !time.mayBeMissing())
            .mapToLong(time -> time.offsets().width())
            .min();
    return Optional.of(
        new Found(
            columns,
            Duration.ofMillis(result.deciders.width()).plusMillis(blur.orElse(0)),
            blur.isPresent()));
  }

  private Optional<Rows> rowsOf(PlanNode node) {
    return switch (node.kind()) {
      case "table-source-scan" -> Optional.of(scan(node));
      case "sink", "correlate" -> Optional.of(known(node.input()));
      case "calc" -> Optional.of(project(node.terms("projection"), known(node.input())));
      case "expand" ->
          PlanNode.elements(node.get("projects")).stream()
              .map(
                  terms ->
                      project(
                          PlanNode.elements(terms).stream().map(PlanTerm::new).toList(),
                          known(node.input())))
              .reduce(TimeLocality::either);
      case "union" -> node.inputs().stream().map(this::known).reduce(TimeLocality::either);
      case "join" -> join(node);
      case "rank" -> inBuckets(node);
      case "group-aggregate" -> inBuckets(node).map(rows -> aggregate(node, rows));
      default -> Optional.empty();
    };
  }

  private Rows known(PlanNode node) {
    return Objects.requireNonNull(known.get(node));
  }

  private Rows scan(PlanNode node) {
    int column =
        node.fields().stream()
            .map(RowType.RowField::getName)
            .toList()
            .indexOf(columns.get(node.table()));
    return new Rows(TimeOffsets.NONE, Map.of(column, new RowTime(TimeOffsets.NONE, false)));
  }

  private static Rows project(List<PlanTerm> terms, Rows input) {
    Map<Integer, RowTime> times = new TreeMap<>();
    for (int i = 0; i < terms.size(); i++) {
      int column = i;
      RowTime.of(terms.get(i), input.times).ifPresent(time -> times.put(column, time));
    }
    return new Rows(input.deciders, times);
  }

  private static Rows either(Rows one, Rows other) {
    Map<Integer, RowTime> times = new TreeMap<>();
    one.times.forEach(
        (column, time) ->
            Optional.ofNullable(other.times.get(column))
                .ifPresent(too -> times.put(column, time.or(too))));
    return new Rows(one.deciders.or(other.deciders), times);
  }

  /** The input's rows, measured from the narrowest bucket that they are grouped by. */
  private Optional<Rows> inBuckets(PlanNode node) {
    Rows input = known(node.input());
    return input.times.entrySet().stream()
        .filter(time -> node.grouping().contains(time.getKey()) && !time.getValue().mayBeMissing())
        .min(Comparator.comparing(time -> time.getValue().offsets().width()))
        .map(
            bucket -> {
              Rows rows = input.plus(TimeOffsets.NONE.minus(bucket.getValue().offsets()));
              rows.times.put(bucket.getKey(), new RowTime(TimeOffsets.NONE, false));
              return rows;
            });
  }

  private static Rows aggregate(PlanNode node, Rows input) {
    Map<Integer, RowTime> times = new TreeMap<>();
    for (int i = 0; i < node.grouping().size(); i++) {
      RowTime time = input.times.get(node.grouping().get(i));
      if (time != null) {
        times.put(i, time);
      }
    }
    return new Rows(input.deciders, times);
  }

  private Optional<Rows> join(PlanNode node) {
    PlanJoin join = PlanJoin.of(node);
    Rows left = known(node.input());
    Rows right = known(node.inputs().get(1));
    int width = node.input().fields().size();
    return rightAfterLeft(join, left, right, width)
        .map(
            gap -> {
              boolean isByRight = join.type().equals("RIGHT");
              Rows first = isByRight ? left.plus(TimeOffsets.NONE.minus(gap)) : left;
              Rows second = isByRight ? right : right.plus(gap);
              TimeOffsets deciders = first.deciders.or(second.deciders);
              if (join.type().equals("FULL")) {
                // A right row with no match takes the time of the latest left row that could be
                // one.
                deciders = deciders.or(left.deciders.plus(new TimeOffsets(-gap.width(), 0)));
              }
              Map<Integer, RowTime> times = new TreeMap<>();
              first.times.forEach(
                  (column, time) -> times.put(column, time.missingIf(join.padsLeft())));
              if (!join.isFilter()) {
                second.times.forEach(
                    (column, time) -> times.put(width + column, time.missingIf(join.padsRight())));
              }
              return new Rows(deciders, times);
            });
  }

  /** By how much the time of a right row follows that of a left row which it matches. */
  private static Optional<TimeOffsets> rightAfterLeft(
      PlanJoin join, Rows left, Rows right, int width) {
    List<Long> least = new ArrayList<>();
    List<Long> most = new ArrayList<>();
    for (PlanJoin.Equality equality : join.equalities()) {
      RowTime ofLeft = left.times.get(equality.left());
      RowTime ofRight = right.times.get(equality.right());
      if (ofLeft != null && ofRight != null && !equality.matchesNull()) {
        TimeOffsets gap = ofLeft.offsets().minus(ofRight.offsets());
        least.add(gap.least());
        most.add(gap.most());
      }
    }
    Map<Integer, RowTime> rightTimes = new TreeMap<>();
    right.times.forEach((column, time) -> rightTimes.put(width + column, time));
    for (PlanTerm condition : join.rest()) {
      String sign = condition.function();
      for (int side = 0; side < 2 && Set.of("<", "<=", "=", ">=", ">").contains(sign); side++) {
        Optional<RowTime> ofLeft = RowTime.of(condition.operand(side), left.times);
        Optional<RowTime> ofRight = RowTime.of(condition.operand(1 - side), rightTimes);
        if (ofLeft.isPresent() && ofRight.isPresent()) {
          TimeOffsets gap = ofLeft.get().offsets().minus(ofRight.get().offsets());
          if (!sign.startsWith(side == 0 ? ">" : "<")) {
            least.add(gap.least());
          }
          if (!sign.startsWith(side == 0 ? "<" : ">")) {
            most.add(gap.most());
          }
        }
      }
    }
    return least.isEmpty() || most.isEmpty()
        ? Optional.empty()
        : Optional.of(new TimeOffsets(Collections.max(least), Collections.min(most)))
            .filter(gap -> gap.width() >= 0);
  }
}
