package io.tidewater.operators.internal.routing;

import io.tidewater.operators.source.SourceStoppedException;
import java.io.Serializable;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;

/**
 * Why a route has stopped. Its table stays as it was last committed, and the others go on.
 *
 * @param reason the cause and the remedy, ready to print
 */
public record RouteStop(Kind kind, String reason) implements Serializable {
  /** When the route starts again. */
  public enum Kind {
    /** With the job's next start, since someone has to fix something first. */
    LASTING,
    /** After a pause, since the failure may pass. */
    PASSING,
    /** At once. Nothing is wrong, but its topics have changed. */
    RESTART
  }

  /** A failure lasts if a job with one table would not restart after it. */
  public static RouteStop of(Throwable failure) {
    Optional<Throwable> deliberate =
        ExceptionUtils.findThrowable(failure, SuppressRestartsException.class)
            .map(Throwable::getCause)
            .or(() -> ExceptionUtils.findThrowable(failure, SourceStoppedException.class));
    Throwable shown = deliberate.orElseGet(() -> ExceptionUtils.stripExecutionException(failure));
    return new RouteStop(
        deliberate.isPresent() ? Kind.LASTING : Kind.PASSING,
        Objects.requireNonNullElse(shown.getMessage(), shown.toString()));
  }
}
