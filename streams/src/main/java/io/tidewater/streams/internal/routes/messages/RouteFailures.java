package io.tidewater.streams.internal.routes.messages;

import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.sinks.TableConflictException;
import java.nio.file.NoSuchFileException;
import java.util.stream.Stream;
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
    if (ExceptionUtils.findThrowable(failure, TableConflictException.class).stream()
        .flatMap(conflict -> Stream.of(conflict.getSuppressed()))
        .anyMatch(NoSuchFileException.class::isInstance)) {
      return new RouteStop(
          RouteStop.Kind.PASSING,
          "An erasure has removed a file that awaited its commit, so its records are read again.");
    }
    return RouteStop.of(
        ExceptionUtils.findThrowable(failure, TableConflictException.class)
            .<Throwable>map(SuppressRestartsException::new)
            .orElse(failure));
  }
}
