package io.tidewater.sinks.internal.flink;

import io.tidewater.sinks.internal.ConflictException;
import java.io.IOException;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Keeps Flink from restarting a job over a conflict, which would only happen again. */
public final class JobStop {
  /** Work that may meet a conflict. */
  public interface Step<T> {
    T run() throws IOException;
  }

  private JobStop() {}

  /** Runs the step, and turns a conflict into a failure that ends the job. */
  public static <T> T onConflict(Step<T> step) throws IOException {
    try {
      return step.run();
    } catch (ConflictException e) {
      throw new SuppressRestartsException(e);
    }
  }
}
