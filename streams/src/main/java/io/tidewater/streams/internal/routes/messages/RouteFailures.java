package io.tidewater.streams.internal.routes.messages;

import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.sinks.TableConflictException;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.runtime.tasks.ExceptionInChainedOperatorException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FlinkRuntimeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells one table's failures from those of the whole task. */
public final class RouteFailures {
  private static final Logger LOG = LoggerFactory.getLogger(RouteFailures.class);

  private RouteFailures() {}

  /** The stop of the route that failed in this way. It throws if the task itself is ending. */
  public static RouteStop stopOf(String route, Exception failure) {
    if (Thread.currentThread().isInterrupted()
        || failure instanceof ExceptionInChainedOperatorException
        || ExceptionUtils.findThrowable(failure, InterruptedException.class).isPresent()
        || ExceptionUtils.findThrowable(failure, CancelTaskException.class).isPresent()) {
      throw new FlinkRuntimeException(failure);
    }
    LOG.warn("Could not go on with {}", route, failure);
    return RouteStop.of(
        ExceptionUtils.findThrowable(failure, TableConflictException.class)
            .<Throwable>map(SuppressRestartsException::new)
            .orElse(failure));
  }
}
