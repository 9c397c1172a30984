package io.tidewater.sinks.internal.connect;

import io.tidewater.sinks.TableConflictException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits out a catalog or a store that fails: a restart would cost every index and cure nothing. */
public final class Patience {
  private static final Logger LOG = LoggerFactory.getLogger(Patience.class);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

  private Patience() {}

  /** Tries until the action succeeds or time is up. A conflict stops the job without a restart. */
  public static <T> T retry(SinkConfig target, String verb, Supplier<T> action) throws IOException {
    long start = System.nanoTime();
    for (long pause = FIRST_PAUSE.toMillis();
        ;
        pause = Math.min(2 * pause, LONGEST_PAUSE.toMillis())) {
      try {
        return action.get();
      } catch (TableConflictException e) {
        throw new SuppressRestartsException(e);
      } catch (RuntimeException e) {
        // A library may have swallowed the interrupt with which Flink cancels the task.
        if (Duration.ofNanos(System.nanoTime() - start).compareTo(target.commitPatience()) >= 0
            || ExceptionUtils.findThrowable(e, InterruptedException.class).isPresent()) {
          throw new IOException(
              "Could not " + verb + " table " + target + ": " + e.getMessage(), e);
        }
        LOG.warn("Could not {} table {}; trying again", verb, target, e);
      }
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("Cancelled while waiting to " + verb + " table " + target);
      }
    }
  }
}
