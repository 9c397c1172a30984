package io.tidewater.jobs.many.status;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** Does a piece of work for each of many tables, a few at a time, since most of it is waiting. */
public final class TableWorkers {
  private static final int THREADS = 8;

  private TableWorkers() {}

  /** The work for one table. */
  public interface Work<T, R> {
    R doFor(T table) throws InterruptedException;
  }

  /** The results in the tables' order. The first failure is thrown. */
  public static <T, R> List<R> map(Collection<T> tables, Work<T, R> work)
      throws InterruptedException {
    return within(Duration.ofNanos(Long.MAX_VALUE), tables, work).stream()
        .map(Optional::orElseThrow)
        .toList();
  }

  /** The same, with no result for work that had not ended in time. */
  static <T, R> List<Optional<R>> within(Duration patience, Collection<T> tables, Work<T, R> work)
      throws InterruptedException {
    ExecutorService threads =
        Executors.newFixedThreadPool(THREADS, new ExecutorThreadFactory("table-status"));
    try {
      List<Callable<R>> tasks =
          tables.stream().<Callable<R>>map(table -> () -> work.doFor(table)).toList();
      List<Optional<R>> results = new ArrayList<>();
      for (Future<R> result : threads.invokeAll(tasks, patience.toNanos(), TimeUnit.NANOSECONDS)) {
        results.add(result.isCancelled() ? Optional.empty() : Optional.of(result.get()));
      }
      return results;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e);
    } finally {
      threads.shutdownNow();
    }
  }
}
