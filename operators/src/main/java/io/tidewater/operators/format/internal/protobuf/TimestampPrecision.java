package io.tidewater.operators.format.internal.protobuf;

import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;

/**
 * A schema does not say how fine its timestamps are, so each record's values do. Many producers
 * write microseconds at best, and more engines can read a column of those.
 */
final class TimestampPrecision {
  /** Whether a timestamp of the record that is being read has digits past the microsecond. */
  boolean sawNanos;

  /** The type for such a record. */
  static ColumnType withNanos(ColumnType type) {
    if (type instanceof ColumnType.Struct struct) {
      return new ColumnType.Struct(
          struct.fields().stream()
              .map(field -> new ColumnType.Field(field.name(), withNanos(field.type())))
              .toList());
    } else if (type instanceof ColumnType.ListOf list) {
      return new ColumnType.ListOf(withNanos(list.element()));
    } else if (type instanceof ColumnType.MapOf map) {
      return new ColumnType.MapOf(map.key(), withNanos(map.value()));
    }
    return type == Simple.TIMESTAMPTZ ? Simple.TIMESTAMPTZ_NS : type;
  }
}
