package io.tidewater.operators.decode;

import java.io.Serializable;
import java.util.List;

/** The type of a column, after Iceberg's types. Nested values may be null; map keys may not. */
public sealed interface ColumnType extends Serializable {

  /** Whether a value can hold others: this is a struct, a list, a map or a variant. */
  default boolean isNested() {
    return this instanceof Struct
        || this instanceof ListOf
        || this instanceof MapOf
        || this == Simple.VARIANT;
  }

  /** Whether this is a whole number, a floating-point number or a decimal. */
  default boolean isNumber() {
    return this instanceof Decimal
        || this == Simple.INT
        || this == Simple.LONG
        || this == Simple.FLOAT
        || this == Simple.DOUBLE;
  }

  /** Whether this is a timestamp of any precision, with or without a zone. */
  default boolean isTimestamp() {
    return this == Simple.TIMESTAMP
        || this == Simple.TIMESTAMPTZ
        || this == Simple.TIMESTAMP_NS
        || this == Simple.TIMESTAMPTZ_NS;
  }

  /** Whether this is a date, a time or a timestamp. */
  default boolean isTemporal() {
    return this == Simple.DATE || this == Simple.TIME || isTimestamp();
  }

  /**
   * A type without parameters. In a row, a {@code TIME} is a {@code long} of microseconds, and a
   * {@code VARIANT}, which holds a value of any shape, is Flink's {@code BinaryVariant}.
   */
  enum Simple implements ColumnType {
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    DATE,
    TIME,
    TIMESTAMP,
    TIMESTAMPTZ,
    TIMESTAMP_NS,
    TIMESTAMPTZ_NS,
    STRING,
    UUID,
    BINARY,
    VARIANT
  }

  /** An exact number of {@code precision} digits, {@code scale} of them after the point. */
  record Decimal(int precision, int scale) implements ColumnType {}

  /** Exactly {@code length} bytes. */
  record Fixed(int length) implements ColumnType {}

  /** Named fields. */
  record Struct(List<Field> fields) implements ColumnType {}

  /** A list. */
  record ListOf(ColumnType element) implements ColumnType {}

  /** A map, whose keys are not of a nested type. */
  record MapOf(ColumnType key, ColumnType value) implements ColumnType {}

  /** A field of a {@link Struct}. */
  record Field(String name, ColumnType type) implements Serializable {}
}
