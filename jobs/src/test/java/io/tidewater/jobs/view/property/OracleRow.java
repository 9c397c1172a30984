package io.tidewater.jobs.view.property;

import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;

/** A row for the oracles, with SQL's rules for null. Its times are instants. */
record OracleRow(Map<String, Object> values) {
  /** The missing side of an outer join. */
  static final OracleRow NULLS = new OracleRow(Map.of());

  /** Leaves out the columns that only the writer needs. */
  static OracleRow of(Record record) {
    Map<String, Object> values = new LinkedHashMap<>();
    for (NestedField column : record.struct().fields()) {
      if (!column.name().startsWith("_")) {
        Object value = record.getField(column.name());
        values.put(column.name(), value instanceof OffsetDateTime time ? time.toInstant() : value);
      }
    }
    return new OracleRow(values);
  }

  Object get(String column) {
    return values.get(column);
  }

  Long number(String column) {
    return (Long) values.get(column);
  }

  Instant time(String column) {
    return (Instant) values.get(column);
  }

  boolean is(String column, Object value) {
    return value != null && value.equals(get(column));
  }

  boolean exceeds(String column, Long value) {
    return value != null && number(column) != null && number(column) > value;
  }

  /** Whether the row's time is from that of the other row to so many minutes after it. */
  boolean follows(OracleRow other, int minutes) {
    return !time("ts").isBefore(other.time("ts"))
        && !time("ts").isAfter(other.time("ts").plus(Duration.ofMinutes(minutes)));
  }
}
