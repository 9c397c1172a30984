package io.tidewater.operators.internal.routing.reader;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** Runs a {@link RouteFetcher}, so that a slow registry or catalog holds up no checkpoint. */
final class FetcherThread implements AutoCloseable {
  private static final Duration WHILE_NOTHING_IS_READ = Duration.ofMillis(10);
  private static final Duration TO_FINISH = Duration.ofSeconds(10);

  private final BlockingQueue<Consumer<RouteFetcher>> orders = new LinkedBlockingQueue<>();
  private final FutureCompletingBlockingQueue<List<Delivery>> fetched =
      new FutureCompletingBlockingQueue<>(2);
  private final Thread thread;
  private volatile boolean isClosed;
  private volatile @Nullable Throwable failure;

  FetcherThread(Supplier<RouteFetcher> fetcher) {
    thread = new Thread(() -> run(fetcher), "Fetcher of " + Thread.currentThread().getName());
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  /** Has the fetcher do this before its next poll. */
  void order(Consumer<RouteFetcher> order) {
    orders.add(order);
  }

  /** The next that was fetched, if there is any. */
  @Nullable List<Delivery> poll() {
    Throwable cause = failure;
    if (cause != null) {
      throw new FlinkRuntimeException("Could not read from Kafka", cause);
    }
    return fetched.poll();
  }

  CompletableFuture<Void> availability() {
    return fetched.getAvailabilityFuture();
  }

  /** Completes the {@link #availability}. For any thread. */
  void wakeReader() {
    fetched.notifyAvailable();
  }

  @Override
  public void close() throws InterruptedException {
    isClosed = true;
    fetched.wakeUpPuttingThread(0);
    try {
      thread.join(TO_FINISH.toMillis());
    } finally {
      thread.interrupt();
    }
  }

  private void run(Supplier<RouteFetcher> supplier) {
    try (RouteFetcher fetcher = supplier.get()) {
      while (!isClosed) {
        Consumer<RouteFetcher> order =
            orders.poll(
                fetcher.isActive() ? 0 : WHILE_NOTHING_IS_READ.toMillis(), TimeUnit.MILLISECONDS);
        for (; order != null; order = orders.poll()) {
          order.accept(fetcher);
        }
        List<Delivery> deliveries = fetcher.fetch();
        if (!deliveries.isEmpty()) {
          fetched.put(0, deliveries);
        }
      }
    } catch (Throwable e) {
      failure = e;
      wakeReader();
    }
  }
}
