package io.tidewater.operators.internal.routing.enumerator;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** Does the enumerator's slow work on other threads, and hands each outcome back to its own. */
final class RouteWorkers implements AutoCloseable {
  static final int THREADS = 4;

  private final Executor enumeratorThread;
  private final ExecutorService preparers =
      Executors.newFixedThreadPool(THREADS, new ExecutorThreadFactory("table-preparer"));

  /** One thread, so that verdicts are given in the order in which room was taken. */
  private final ScheduledExecutorService surveyor =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("table-finder"));

  private volatile boolean isClosed;

  RouteWorkers(Executor enumeratorThread) {
    this.enumeratorThread = enumeratorThread;
  }

  <T> void prepare(Callable<T> work, Consumer<T> onSuccess, Consumer<Throwable> onFailure) {
    preparers.execute(() -> run(work, onSuccess, onFailure));
  }

  <T> void inTurn(
      Duration delay, Callable<T> work, Consumer<T> onSuccess, Consumer<Throwable> onFailure) {
    var unused =
        surveyor.schedule(
            () -> run(work, onSuccess, onFailure), delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Runs this on the enumerator's thread, unless these workers are closed by then. */
  void report(Runnable outcome) {
    if (!isClosed) {
      enumeratorThread.execute(
          () -> {
            if (!isClosed) {
              outcome.run();
            }
          });
    }
  }

  @Override
  public void close() {
    isClosed = true;
    preparers.shutdownNow();
    surveyor.shutdownNow();
  }

  private <T> void run(Callable<T> work, Consumer<T> onSuccess, Consumer<Throwable> onFailure) {
    try {
      T result = work.call();
      report(() -> onSuccess.accept(result));
    } catch (Throwable failure) {
      report(() -> onFailure.accept(failure));
    }
  }
}
