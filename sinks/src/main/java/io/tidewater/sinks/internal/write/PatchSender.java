package io.tidewater.sinks.internal.write;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Whoever sent a patch, as its writer sees them. */
public interface PatchSender {
  /** Takes the patch back, as it cannot be completed. */
  void reject();

  /** The memory that this holds while the patch waits, which counts towards the writer's buffer. */
  int heldBytes();

  /** Whether the patch may take values from this version. Both give their values by column. */
  default boolean admits(
      Function<String, @Nullable Object> patch, Function<String, @Nullable Object> previous) {
    return true;
  }

  /** Whether a null in the earlier version is a value that the patch may have left out. */
  default boolean leavesOutNulls() {
    return false;
  }
}
