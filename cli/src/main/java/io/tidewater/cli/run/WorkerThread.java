package io.tidewater.cli.run;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.slf4j.LoggerFactory;

/** Work on a thread of its own. Closing interrupts it, and waits for it to give up. */
public final class WorkerThread implements AutoCloseable {
  private static final Duration TO_GIVE_UP = Duration.ofSeconds(15);

  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final Thread thread;

  /** What a worker does. */
  public interface Work {
    void run() throws InterruptedException;
  }

  /** Starts the work. */
  public WorkerThread(String name, Work work) {
    thread =
        new Thread(
            () -> {
              try {
                work.run();
                ended.complete(null);
              } catch (Throwable failure) {
                ended.completeExceptionally(failure);
              }
            },
            name);
    thread.setDaemon(true);
    thread.start();
  }

  /** Waits for the work to end, and throws what it threw. False if the stop came first. */
  public boolean await(CompletableFuture<Void> stopRequested) throws InterruptedException {
    try {
      CompletableFuture.anyOf(ended, stopRequested).get();
      return ended.isDone() && !ended.isCompletedExceptionally();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    thread.interrupt();
    try {
      thread.join(TO_GIVE_UP.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (thread.isAlive()) {
      LoggerFactory.getLogger(WorkerThread.class).warn("{} did not stop", thread.getName());
    }
  }
}
