package io.tidewater.jobs.view.query;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Runs the planner on a thread with a deep stack, whose thread-local state ends with it. */
final class PlannerThread {
  private static final long STACK_BYTES = 64 << 20;

  private PlannerThread() {}

  static <T> T call(Supplier<T> work) {
    try {
      return CompletableFuture.supplyAsync(work, PlannerThread::start).join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof RuntimeException cause) {
        throw cause;
      }
      throw e;
    }
  }

  private static void start(Runnable work) {
    Thread thread = new Thread(null, work, "tidewater-view-planner", STACK_BYTES);
    thread.setDaemon(true);
    thread.start();
  }
}
