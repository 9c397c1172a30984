package io.tidewater.sinks.catalog;

import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * Lets all tables of a job use one connection to their catalog in each process. Hundreds of their
 * own would exhaust a database, and each would bring a client of the object store.
 */
final class SharedCatalogs {
  private static final Map<Map<String, String>, Shared> CURRENT = new HashMap<>();

  private static final class Shared {
    final Map<String, String> properties;
    private @Nullable OpenCatalog open;
    int users;

    Shared(Map<String, String> properties) {
      this.properties = properties;
    }

    /** Opening may be slow, and holds up only those who want this catalog. */
    synchronized Catalog catalog(Supplier<OpenCatalog> opener) {
      if (open == null) {
        open = opener.get();
      }
      return open.catalog();
    }

    synchronized void close() {
      if (open != null) {
        open.close();
      }
    }
  }

  private SharedCatalogs() {}

  static OpenCatalog open(Map<String, String> properties, Supplier<OpenCatalog> opener) {
    Shared shared;
    synchronized (CURRENT) {
      shared = CURRENT.computeIfAbsent(Map.copyOf(properties), Shared::new);
      shared.users++;
    }
    AtomicBoolean isClosed = new AtomicBoolean();
    Runnable close =
        () -> {
          if (!isClosed.getAndSet(true) && leave(shared)) {
            shared.close();
          }
        };
    try {
      return new OpenCatalog(shared.catalog(opener), close, () -> retire(shared));
    } catch (RuntimeException e) {
      close.run();
      throw e;
    }
  }

  /** True for its last user. */
  private static boolean leave(Shared shared) {
    synchronized (CURRENT) {
      if (--shared.users == 0) {
        retire(shared);
      }
      return shared.users == 0;
    }
  }

  private static void retire(Shared shared) {
    synchronized (CURRENT) {
      CURRENT.remove(shared.properties, shared);
    }
  }
}
