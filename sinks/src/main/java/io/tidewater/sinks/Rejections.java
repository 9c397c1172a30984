package io.tidewater.sinks;

import io.tidewater.sinks.progress.Advance;
import java.io.IOException;
import java.io.Serializable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where a sink's writers send each {@link Change.Patch} that they cannot complete. */
public interface Rejections extends Serializable {
  /** Starts the rejections of one writer. */
  Writer open();

  /** For use by one thread. */
  interface Writer extends AutoCloseable {
    /** Notes that the writer has got a patch, which it completes or rejects later. */
    default void expect() {}

    /**
     * Whether patches may leave out a column whose value is null. If not, a null in the earlier
     * version means that a change is missing, and the patch is rejected.
     */
    default boolean leavesOutNulls() {
      return false;
    }

    /**
     * Whether a patch may take what it lacks from the newest earlier version that the writer has.
     *
     * @param patch its values by column
     * @param previous the values of that version, at least in the columns that order versions
     */
    default boolean admits(
        byte[] receipt,
        Function<String, @Nullable Object> patch,
        Function<String, @Nullable Object> previous)
        throws IOException {
      return true;
    }

    /** Takes the receipt of a patch that has no previous version, or was not admitted. */
    void reject(byte[] receipt) throws IOException;

    /**
     * Makes all so far durable, before a checkpoint. The result is stored with that checkpoint's
     * rows.
     */
    Advance flush() throws IOException;

    @Override
    void close();
  }
}
