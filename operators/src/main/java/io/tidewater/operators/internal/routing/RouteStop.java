package io.tidewater.operators.internal.routing;

import io.tidewater.operators.source.SourceStoppedException;
import java.io.Serializable;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;

/**
 * Why a route has stopped. Its table stays as it was last committed, and the others go on.
 *
 * @param reason the cause and the remedy, ready to print. It is stored where no erasure can reach,
 *     so it must hold no value of a record
 */
public record RouteStop(Kind kind, String reason) implements Serializable {
  private static final int MAX_CAUSES = 30;
  private static final Pattern OF_OUTSIDE_SYSTEMS =
      Pattern.compile(
          "java\\.net\\.(Connect|Socket|UnknownHost|NoRoute).*|java\\.nio\\.file\\..*|java\\.io\\.(FileNotFound|UncheckedIO).*"
              + "|software\\.amazon\\..*|org\\.apache\\.kafka\\.common\\.errors\\.(?!Serialization|RecordDeserialization).*"
              + "|org\\.apache\\.iceberg\\.exceptions\\.(Forbidden|No|Service|CommitFailed|RuntimeIO).*");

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
    return deliberate
        .map(
            shown ->
                new RouteStop(
                    Kind.LASTING, Objects.requireNonNullElse(shown.getMessage(), shown.toString())))
        .orElseGet(() -> new RouteStop(Kind.PASSING, withoutValues(failure)));
  }

  /** Any library's message may quote a record, so only those about outside systems are kept. */
  private static String withoutValues(Throwable failure) {
    Throwable root = failure;
    String shown = "";
    Throwable next = failure;
    for (int depth = 0; depth < MAX_CAUSES && next != null; depth++, next = next.getCause()) {
      root = next;
      shown = hasSafeMessage(next) ? " (" + next.getMessage() + ")" : shown;
    }
    return "It failed with %s%s. The job's log has the details."
        .formatted(root.getClass().getSimpleName(), shown);
  }

  private static boolean hasSafeMessage(Throwable failure) {
    String message = failure.getMessage();
    String ofCause = failure.getCause() == null ? null : failure.getCause().getMessage();
    return message != null
        && OF_OUTSIDE_SYSTEMS.matcher(failure.getClass().getName()).matches()
        && (ofCause == null || !message.contains(ofCause));
  }
}
