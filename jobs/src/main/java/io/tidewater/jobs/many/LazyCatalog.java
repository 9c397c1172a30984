package io.tidewater.jobs.many;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.time.Duration;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * A catalog that is opened when it is first needed, and again if its credentials have changed. For
 * any thread.
 */
final class LazyCatalog implements AutoCloseable {
  private static final Duration FRESH_FOR = Duration.ofMinutes(10);

  private final Connections connections;
  private @Nullable OpenCatalog open;
  private @Nullable OpenCatalog previous;
  private long openedAt;
  private boolean isClosed;

  LazyCatalog(Connections connections) {
    this.connections = connections;
  }

  /** Ask again for each piece of work. */
  synchronized Catalog get() {
    if (isClosed) {
      throw new IllegalStateException("The job is ending");
    }
    if (open == null || System.nanoTime() - openedAt > FRESH_FOR.toNanos()) {
      OpenCatalog fresh = Catalogs.open(connections.catalog());
      // Work that is under way may still use the last one.
      try (OpenCatalog unused = previous) {
        previous = open;
        open = fresh;
        openedAt = System.nanoTime();
      }
    }
    return open.catalog();
  }

  @Override
  public synchronized void close() {
    isClosed = true;
    try (OpenCatalog unused = previous;
        OpenCatalog alsoUnused = open) {
      previous = null;
      open = null;
    }
  }
}
