package io.tidewater.jobs.maintain;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.TargetTable;
import io.tidewater.jobs.table.MaintenanceSettings;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.upkeep.Chore;
import io.tidewater.sinks.upkeep.Outcome;
import io.tidewater.sinks.upkeep.Upkeep;
import io.tidewater.sinks.upkeep.UpkeepPolicy;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import io.tidewater.streams.progress.ProgressKeys;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;

/**
 * Maintains one table, and any that its job keeps beside it. A round goes by the tables' own
 * settings: {@link MaintenanceSettings} gives them the file's.
 */
public final class Maintenance implements Maintainer {
  /** The search lists all of a table's folder. */
  private static final Duration BETWEEN_ORPHAN_SEARCHES = Duration.ofHours(1);

  private static final Duration LONG_QUIET = Duration.ofMinutes(30);

  private final Catalog catalog;
  private final Duration orphanAge;
  private final Map<String, Upkeep> tables = new LinkedHashMap<>();
  private long nextOrphanSearch = System.nanoTime();

  record Tables(List<String> names, Duration orphanAge) implements Factory {
    @Override
    public Maintenance open(Catalog catalog, Path scratch) {
      return new Maintenance(names, orphanAge, catalog, scratch);
    }
  }

  /** The scratch directory takes what does not fit in memory while rows are sorted. */
  public Maintenance(Pipeline pipeline, Catalog catalog, Path scratch) {
    this(tablesOf(pipeline), pipeline.maintenance().orphanAge(), catalog, scratch);
  }

  /** The same, for the tables of these names. */
  public Maintenance(List<String> names, Duration orphanAge, Catalog catalog, Path scratch) {
    this.catalog = catalog;
    this.orphanAge = orphanAge;
    names.forEach(name -> tables.put(name, new Upkeep(catalog, name, scratch)));
  }

  static List<String> tablesOf(Pipeline pipeline) {
    return pipeline.target().tables().stream().map(TargetTable::name).toList();
  }

  @Override
  public void round(Effort effort, Consumer<Outcome> outcomes) {
    round(effort, outcomes, () -> false);
  }

  /** The same, with a limit on the time that compaction takes. */
  void round(Effort effort, Consumer<Outcome> outcomes, BooleanSupplier isTimeUp) {
    List<Upkeep> existing = existing();
    Set<Chore> chores = EnumSet.allOf(Chore.class);
    if (existing.isEmpty() || System.nanoTime() - nextOrphanSearch < 0) {
      chores.remove(Chore.ORPHANS);
    } else {
      nextOrphanSearch = System.nanoTime() + BETWEEN_ORPHAN_SEARCHES.toNanos();
    }
    RuntimeException failure = null;
    for (Upkeep table : existing) {
      if (Thread.currentThread().isInterrupted()) {
        break;
      }
      List<Outcome> done = List.of();
      try {
        done = table.run(new UpkeepPolicy(effort, orphanAge), allowed(chores, table), isTimeUp);
      } catch (RuntimeException e) {
        if (failure == null) {
          failure = e;
        } else {
          failure.addSuppressed(e);
        }
      }
      done.forEach(outcomes);
    }
    if (failure != null) {
      throw failure;
    }
  }

  /** What a first round would do. Changes nothing. */
  public List<Outcome> plan(Effort effort) {
    UpkeepPolicy policy = new UpkeepPolicy(effort, orphanAge);
    return existing().stream()
        .flatMap(table -> table.plan(policy, allowed(EnumSet.allOf(Chore.class), table)).stream())
        .toList();
  }

  /**
   * A discard takes the table of decoded rows back to where {@code main} is, so that snapshot must
   * stay.
   */
  private Set<Chore> allowed(Set<Chore> chores, Upkeep table) {
    List<String> names = List.copyOf(tables.keySet());
    if (names.size() == 1 || !table.equals(tables.get(names.get(1)))) {
      return chores;
    }
    Table output = Catalogs.find(catalog, names.get(0)).orElse(null);
    Table rows = Catalogs.find(catalog, names.get(1)).orElse(null);
    Set<Chore> allowed = EnumSet.copyOf(chores);
    if (output != null
        && rows != null
        && (Staging.isHolding(output) || isAfterLongQuiet(output, rows))) {
      allowed.remove(Chore.EXPIRE);
    }
    return allowed;
  }

  /**
   * Whether new rows are on their way to a gate, and the snapshot before them may be old enough to
   * expire.
   */
  private static boolean isAfterLongQuiet(Table output, Table rows) {
    Progress published = TableProgress.of(output, ProgressKeys.LIVE);
    return !Staging.notes(output).isEmpty()
        && published.batch().cutAt() < System.currentTimeMillis() - LONG_QUIET.toMillis()
        && !published.covers(TableProgress.of(rows, ProgressKeys.LIVE));
  }

  private List<Upkeep> existing() {
    return tables.entrySet().stream()
        .filter(table -> Catalogs.find(catalog, table.getKey()).isPresent())
        .map(Map.Entry::getValue)
        .toList();
  }
}
