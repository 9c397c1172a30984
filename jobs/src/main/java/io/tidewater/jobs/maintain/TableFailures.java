package io.tidewater.jobs.maintain;

import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.sinks.catalog.Catalogs;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the failures of single tables until all others have had their turn. */
public final class TableFailures {
  private static final Logger LOG = LoggerFactory.getLogger(TableFailures.class);
  private static final int MOST_NAMED = 20;

  private final Map<String, String> reasons = new TreeMap<>();

  /** Logs the failure in full, since the final message has only its first line. */
  public void add(String table, RuntimeException failure) {
    LOG.warn("Could not maintain table {}", table, failure);
    String reason = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    reasons.putIfAbsent(table, reason.lines().findFirst().orElse(""));
  }

  /** The tables that have failed, in the order of their names. */
  public Set<String> tables() {
    return Collections.unmodifiableSet(reasons.keySet());
  }

  /** Throws a {@link RefusedException} of one line that names the tables, if any has failed. */
  public void throwIfAny() {
    if (!reasons.isEmpty()) {
      throw new RefusedException(
          "Could not maintain %d of the tables; the others had their turn. %s%s"
              .formatted(
                  reasons.size(),
                  reasons.entrySet().stream()
                      .limit(MOST_NAMED)
                      .map(failure -> failure.getKey() + ": " + failure.getValue())
                      .collect(Collectors.joining(" | ")),
                  reasons.size() > MOST_NAMED ? " | The log has the rest." : ""));
    }
  }

  /**
   * Loads a table that may be the pipeline's, and keeps any failure. One that is closed to us is
   * somebody else's, unless the caller knows better.
   */
  Optional<Table> load(Catalog catalog, String name, Set<String> known) {
    try {
      return Catalogs.find(catalog, name);
    } catch (RuntimeException e) {
      if (known.contains(name) || !(e instanceof ForbiddenException)) {
        add(name, e);
      }
      return Optional.empty();
    }
  }

  /** The pipeline's tables that can be loaded. The others count as failed. */
  public List<TableRoute> findTables(TableSet set, Catalog catalog) {
    Set<String> fixed = fixedNames(set);
    return TableInventory.find(set, catalog, name -> load(catalog, name, fixed));
  }

  static Set<String> fixedNames(TableSet set) {
    return set.fixedRoutes().stream()
        .map(TableRoute::table)
        .collect(Collectors.toCollection(HashSet::new));
  }
}
