package io.tidewater.jobs.view.query.plan;

import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * A column or an expression that is near the time of its row.
 *
 * @param offsets from that time
 * @param mayBeMissing whether it can be null although the row has a time, as after an outer join
 */
record RowTime(TimeOffsets offsets, boolean mayBeMissing) {
  private static final long SECOND = 1000;
  private static final long DAY = 86_400 * SECOND;
  private static final Map<String, Long> UNITS =
      Map.of(
          "MILLISECOND",
          1L,
          "SECOND",
          SECOND,
          "MINUTE",
          60 * SECOND,
          "HOUR",
          3600 * SECOND,
          "DAY",
          DAY,
          "WEEK",
          7 * DAY,
          "MONTH",
          31 * DAY,
          "QUARTER",
          92 * DAY,
          "YEAR",
          366 * DAY);

  /** Takes those columns that are times, by position. */
  static Optional<RowTime> of(PlanTerm term, Map<Integer, RowTime> columns) {
    if (term.isColumn()) {
      return Optional.ofNullable(columns.get(term.column()));
    } else if (term.operands().isEmpty()) {
      return Optional.empty();
    }
    return of(term.operand(0), columns).flatMap(time -> move(term).map(time::plus));
  }

  RowTime plus(TimeOffsets move) {
    return new RowTime(offsets.plus(move), mayBeMissing);
  }

  RowTime or(RowTime other) {
    return new RowTime(offsets.or(other.offsets), mayBeMissing || other.mayBeMissing);
  }

  RowTime missingIf(boolean may) {
    return new RowTime(offsets, mayBeMissing || may);
  }

  /** How far a call moves the time that is its first operand. */
  private static Optional<TimeOffsets> move(PlanTerm call) {
    Optional<Long> unit = Optional.ofNullable(UNITS.get(call.operand(1).value()));
    Optional<TimeOffsets> interval =
        millis(call.operand(1))
            .filter(millis -> call.type().is(LogicalTypeFamily.TIMESTAMP) || millis % DAY == 0)
            .map(millis -> new TimeOffsets(millis, millis));
    return switch (call.function()) {
      case "FLOOR" -> unit.map(millis -> new TimeOffsets(-millis, 0));
      case "CEIL" -> unit.map(millis -> new TimeOffsets(-1, millis));
      case "+" -> interval;
      case "-" -> interval.map(TimeOffsets.NONE::minus);
      case "CAST" -> cast(call.operand(0).type(), call.type());
      default -> Optional.empty();
    };
  }

  private static Optional<TimeOffsets> cast(LogicalType from, LogicalType to) {
    if (to.is(LogicalTypeRoot.DATE) && !from.is(LogicalTypeRoot.DATE)) {
      // Before 1970, Flink rounds a timestamp without a zone upwards.
      return Optional.of(
          new TimeOffsets(-DAY, from.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE) ? DAY : 0));
    } else if (!to.is(LogicalTypeFamily.TIMESTAMP) && !to.is(LogicalTypeRoot.DATE)) {
      return Optional.empty();
    }
    boolean isCut =
        !from.is(LogicalTypeRoot.DATE)
            && LogicalTypeChecks.getPrecision(to) < LogicalTypeChecks.getPrecision(from);
    return Optional.of(isCut ? new TimeOffsets(-SECOND, SECOND) : TimeOffsets.NONE);
  }

  /** The length of a constant interval of days, hours, minutes or seconds. */
  private static Optional<Long> millis(PlanTerm term) {
    return term.isLiteral()
            && term.value().matches("-?\\d{1,15}")
            && term.type().is(LogicalTypeRoot.INTERVAL_DAY_TIME)
        ? Optional.of(Long.parseLong(term.value()))
        : Optional.empty();
  }
}
