package io.tidewater.jobs.many;

import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.catalog.Catalog;
import org.slf4j.LoggerFactory;

/**
 * The tables that could not be loaded when the job looked for its own. The others start without
 * them. Only a table itself says which topics and text it belongs to, so it may not start before it
 * has been loaded and the routes have been planned again.
 */
final class UnloadedTables {
  private final TableSet set;
  private final Set<String> names = ConcurrentHashMap.newKeySet();
  private final Map<String, Optional<TableRoute>> loadedSince = new ConcurrentHashMap<>();

  UnloadedTables(TableSet set) {
    this.set = set;
  }

  /** Returns the pipeline's tables that can be loaded, and notes the rest. */
  List<TableRoute> findOthers(Catalog catalog) {
    return TableInventory.find(
        set,
        catalog,
        name -> {
          try {
            return TableInventory.load(name, catalog);
          } catch (RuntimeException e) {
            LoggerFactory.getLogger(UnloadedTables.class).warn("Could not load {}", name, e);
            names.add(name);
            return Optional.empty();
          }
        });
  }

  Set<String> names() {
    return Set.copyOf(names);
  }

  /** The routes of those that have been loaded since, for the next plan. */
  List<TableRoute> takeLoaded() {
    List<TableRoute> routes = new ArrayList<>();
    for (String name : Set.copyOf(loadedSince.keySet())) {
      Objects.requireNonNull(loadedSince.remove(name)).ifPresent(routes::add);
      names.remove(name);
    }
    return routes;
  }

  /** Throws if this is one of them, after another try to load it. */
  void requireKnown(String name, Catalog catalog) {
    if (names.contains(name)) {
      loadedSince.put(name, TableInventory.findOne(set, catalog, name));
      throw new IllegalStateException(
          "Table " + name + " can be loaded again, and is about to start.");
    }
  }
}
