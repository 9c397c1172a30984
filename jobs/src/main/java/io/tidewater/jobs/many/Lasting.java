package io.tidewater.jobs.many;

import io.tidewater.jobs.launch.UserErrors;
import io.tidewater.jobs.pipeline.RefusedException;
import java.util.concurrent.Callable;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Marks the failures that stop a table until the job's next start. */
final class Lasting {
  private Lasting() {}

  static RuntimeException refusal(String reason) {
    return new SuppressRestartsException(new RefusedException(reason));
  }

  /** Does the work. A failure that only the user can end comes out as a lasting one. */
  static <T> T ifUsers(Callable<T> work) throws Exception {
    try {
      return work.call();
    } catch (RuntimeException e) {
      throw UserErrors.needsTheUser(e) ? new SuppressRestartsException(e) : e;
    }
  }
}
