package io.tidewater.jobs.health.watch;

import io.tidewater.jobs.background.BackgroundWork;
import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Keeps tables loaded, so that an unchanged one costs one call. After a close it connects anew. */
final class WatchedTables implements AutoCloseable {
  private final Connections connections;
  private final Map<String, Table> loaded = new HashMap<>();
  private final Set<String> fresh = new HashSet<>();
  private @Nullable OpenCatalog open;

  WatchedTables(Connections connections) {
    this.connections = connections;
  }

  Catalog catalog() {
    if (open == null) {
      open = Catalogs.open(connections.catalog());
    }
    return open.catalog();
  }

  /** Until this is called again, each table is asked for only once. */
  void beginRound() {
    fresh.clear();
  }

  /** Rounds that each do this, and connect anew after one that has failed. */
  BackgroundWork.Rounds rounds(Runnable look) {
    return new BackgroundWork.Rounds() {
      @Override
      public void next() {
        beginRound();
        try {
          look.run();
        } catch (RuntimeException e) {
          close();
          throw e;
        }
      }

      @Override
      public void close() {
        WatchedTables.this.close();
      }
    };
  }

  void forget(String name) {
    loaded.remove(name);
  }

  /** The table as its writers see it in this round; null if it does not exist. */
  @Nullable Table refresh(String name) {
    try {
      boolean isStale = fresh.add(name);
      Table table = loaded.get(name);
      if (table == null) {
        table = Staging.view(catalog().loadTable(TableIdentifier.parse(name)));
        loaded.put(name, table);
      } else if (isStale) {
        table.refresh();
      }
      return table;
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      loaded.remove(name);
      return null;
    } catch (RuntimeException e) {
      loaded.remove(name);
      throw e;
    }
  }

  @Override
  public void close() {
    loaded.clear();
    OpenCatalog last = open;
    open = null;
    try {
      if (last != null) {
        last.close();
      }
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(WatchedTables.class).warn("Could not close the catalog", e);
    }
  }
}
