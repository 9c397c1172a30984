package io.tidewater.streams.functions;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Computes a column's value from a row. It runs on the thread that reads Kafka, and may see a
 * record again after a restart, so it should be quick and have no side effects.
 *
 * <p>What it throws decides what becomes of the record:
 *
 * <ul>
 *   <li>{@link io.tidewater.operators.decode.BadValueException} makes it a dead letter.
 *   <li>{@link io.tidewater.operators.decode.UnavailableException} pauses its partition, and the
 *       record is tried again.
 *   <li>Any other exception stops the job, which reads the record again when it is next started.
 * </ul>
 */
@FunctionalInterface
public interface RowFunction extends Serializable {
  /** Returns null, or a value of the class that {@link StreamRow} lists for the column's type. */
  @Nullable Object apply(StreamRow row) throws Exception;
}
