package io.tidewater.jobs.expressions;

import io.tidewater.operators.decode.BadValueException;
import org.jspecify.annotations.Nullable;

/** Turns a value that is not null into one of another type. */
interface ValueConversion {
  /** Null only for a variant whose JSON is a null. */
  @Nullable Object apply(Object value) throws BadValueException;

  default @Nullable Object applyUnlessNull(@Nullable Object value) throws BadValueException {
    return value == null ? null : apply(value);
  }
}
