package io.tidewater.sinks.retry;

import dev.failsafe.ExecutionContext;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.failsafe.RetryPolicyBuilder;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/**
 * Tries an action again, with Failsafe. Unless a limit or a pause is set, it tries at once and for
 * ever. When it gives up, the caller gets the action's last exception as it was thrown.
 *
 * <pre>{@code
 * Retry.onConflict(5).run(() -> table.updateSchema().addColumn("note", text).commit());
 * }</pre>
 */
public final class Retry {
  private static final int MAX_CAUSES = 32;
  private static final int UNLIMITED = -1;

  /** Failsafe counts in nanoseconds. */
  private static final Duration LONGEST_LIMIT = Duration.ofNanos(Long.MAX_VALUE);

  /** An action that may throw a checked exception, which is never retried. */
  public interface Action<T, E extends Exception> {
    T run() throws E, InterruptedException;
  }

  private final Predicate<RuntimeException> isWorthRetrying;
  private int maxTries = UNLIMITED;
  private @Nullable Duration timeLimit;
  private Duration firstPause = Duration.ZERO;
  private Duration longestPause = Duration.ZERO;
  private Consumer<RuntimeException> log = failure -> {};
  private Consumer<RuntimeException> recovery = failure -> {};

  private Retry(Predicate<RuntimeException> isWorthRetrying) {
    this.isWorthRetrying = isWorthRetrying;
  }

  /** Retries the failures that pass the test. */
  public static Retry on(Predicate<RuntimeException> isWorthRetrying) {
    return new Retry(isWorthRetrying);
  }

  /** Retries a commit that another writer got ahead of, up to this many tries in all. */
  public static Retry onConflict(int maxTries) {
    return on(CommitFailedException.class::isInstance).atMost(maxTries);
  }

  /** Retries no failure. It is for {@link #awaitTrue}. */
  public static Retry polling() {
    return on(failure -> false);
  }

  /** Gives up after this many tries, including the first. */
  public Retry atMost(int tries) {
    this.maxTries = tries;
    return this;
  }

  /**
   * Gives up after this long. The last pause is cut short, and a try is never. With no time left it
   * tries once.
   */
  public Retry within(Duration limit) {
    this.timeLimit = limit;
    return this;
  }

  /** Pauses between tries. Each pause is twice the one before, up to the longest. */
  public Retry pausing(Duration first, Duration longest) {
    this.firstPause = first;
    this.longestPause = longest;
    return this;
  }

  /** Reports each failure that will be retried, before the pause. */
  public Retry logging(Consumer<RuntimeException> newLog) {
    this.log = newLog;
    return this;
  }

  /** Runs a step between a failure and the next try. If the step throws, there is no next try. */
  public Retry recovering(Consumer<RuntimeException> step) {
    this.recovery = step;
    return this;
  }

  /**
   * Runs an action that has no result.
   *
   * @throws CancellationException if the thread is interrupted between two tries; it stays so
   */
  public void run(Runnable action) {
    var unused =
        get(
            () -> {
              action.run();
              return true;
            });
  }

  /** The same as {@link #run}, with a result. */
  public <T> T get(Supplier<T> action) {
    try {
      return await(action::get);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      CancellationException cancelled = new CancellationException("Interrupted between two tries");
      cancelled.initCause(e);
      throw cancelled;
    }
  }

  /** The same as {@link #get}, for callers that handle an interrupt themselves. */
  public <T, E extends Exception> T await(Action<T, E> action) throws E, InterruptedException {
    return new Tries<>(action).runUntil(result -> true);
  }

  /** Checks a condition until it holds. Returns false if it gave up first. */
  public <E extends Exception> boolean awaitTrue(Action<Boolean, E> condition)
      throws E, InterruptedException {
    return new Tries<>(condition).runUntil(holds -> holds);
  }

  /** A failure and its causes, for tests of whether it is worth retrying. */
  public static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
  }

  private Duration pauseAfter(int tries) {
    Duration pause = firstPause.multipliedBy(1L << Math.min(tries - 1, Integer.SIZE));
    return pause.compareTo(longestPause) < 0 ? pause : longestPause;
  }

  /** The tries of one call. */
  private final class Tries<T, E extends Exception> {
    private final Action<T, E> action;
    private boolean isRecovering;

    Tries(Action<T, E> action) {
      this.action = action;
    }

    T runUntil(Predicate<T> isFinal) throws E, InterruptedException {
      try {
        return Failsafe.with(policy(isFinal)).get(this::next);
      } catch (FailsafeException e) {
        // Failsafe wraps checked exceptions, and sets the flag again after an interrupt.
        if (e.getCause() instanceof InterruptedException interrupt) {
          var unused = Thread.interrupted();
          throw interrupt;
        }
        throw e;
      } catch (CheckedFailure e) {
        @SuppressWarnings("unchecked") // The action declares no other checked exception.
        E checked = (E) Objects.requireNonNull(e.getCause());
        throw checked;
      }
    }

    private RetryPolicy<T> policy(Predicate<T> isFinal) {
      RetryPolicyBuilder<T> policy =
          RetryPolicy.<T>builder()
              .handleIf(
                  (result, failure) -> failure == null ? !isFinal.test(result) : isRetried(failure))
              .withMaxAttempts(maxTries)
              .withDelayFn(context -> pauseAfter(context.getAttemptCount()))
              .onRetryScheduled(
                  event -> {
                    if (event.getLastException() instanceof RuntimeException failure) {
                      log.accept(failure);
                    }
                  });
      if (timeLimit == null) {
        return policy.build();
      }
      return (timeLimit.compareTo(Duration.ZERO) <= 0
              ? policy.withMaxAttempts(1)
              : policy.withMaxDuration(Collections.min(List.of(timeLimit, LONGEST_LIMIT))))
          .build();
    }

    private boolean isRetried(Throwable failure) {
      return !isRecovering
          && !(failure instanceof CheckedFailure)
          && failure instanceof RuntimeException unchecked
          && isWorthRetrying.test(unchecked);
    }

    private T next(ExecutionContext<T> context) throws InterruptedException {
      if (context.getLastException() instanceof RuntimeException failure) {
        isRecovering = true;
        recovery.accept(failure);
        isRecovering = false;
      }
      try {
        return action.run();
      } catch (RuntimeException | InterruptedException e) {
        throw e;
      } catch (Exception e) {
        throw new CheckedFailure(e);
      }
    }
  }

  /** Tells an action's checked exception from one that Iceberg's own use of Failsafe wrapped. */
  private static final class CheckedFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    CheckedFailure(Exception cause) {
      super(cause);
    }
  }
}
