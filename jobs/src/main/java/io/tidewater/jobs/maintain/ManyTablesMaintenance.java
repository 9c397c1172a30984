package io.tidewater.jobs.maintain;

import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.upkeep.Outcome;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;

/**
 * Maintains the tables of a pipeline with many, in turns. Each round finds them anew. A table that
 * has not changed since its last turn is only loaded, and less often the longer it stays so.
 */
final class ManyTablesMaintenance implements Maintainer {
  /** Time alone makes work too: partitions go cold, and snapshots and orphans come of age. */
  private static final Duration FIRST_REST = Duration.ofHours(1);

  private static final Duration LONGEST_REST = Duration.ofHours(8);

  private static final Duration LONGEST_BETWEEN_LOOKS = Duration.ofMinutes(10);

  /** Each turn plans its compaction anew, so very short ones would do little else. */
  private static final Duration SHORTEST_TURN = Duration.ofMinutes(1);

  /** Failures are reported, and locks released, only between rounds. */
  private static final Duration LONGEST_ROUND = Duration.ofMinutes(30);

  record Tables(TableSet set) implements Factory {
    @Override
    public Maintainer open(Catalog catalog, Path scratch) {
      return new ManyTablesMaintenance(set, catalog, scratch, System::nanoTime);
    }
  }

  private final TableSet set;
  private final Catalog catalog;
  private final Path scratch;
  private final LongSupplier nanoTime;
  private final Duration turnLength;
  private final Set<String> known;
  private final Map<List<String>, Member> members = new HashMap<>();

  ManyTablesMaintenance(TableSet set, Catalog catalog, Path scratch, LongSupplier nanoTime) {
    this.set = set;
    this.catalog = catalog;
    this.scratch = scratch;
    this.nanoTime = nanoTime;
    this.turnLength =
        Collections.max(List.of(SHORTEST_TURN, set.common().maintenance().interval()));
    this.known = TableFailures.fixedNames(set);
  }

  /** While a table has more to compact than one turn allows, all tables get further turns. */
  @Override
  public void round(Effort effort, Consumer<Outcome> outcomes) {
    TableFailures failures = new TableFailures();
    long end = nanoTime.getAsLong() + LONGEST_ROUND.toNanos();
    boolean hasMore;
    do {
      hasMore = giveTurns(effort, outcomes, failures);
    } while (hasMore && !hasPassed(end));
    failures.throwIfAny();
  }

  /** Returns whether any turn was cut short. */
  private boolean giveTurns(Effort effort, Consumer<Outcome> outcomes, TableFailures failures) {
    Map<String, String> versions = new HashMap<>();
    Set<String> quiet =
        members.values().stream()
            .filter(member -> effort == Effort.STEADY && !hasPassed(member.nextLook))
            .map(member -> member.names.get(0))
            .collect(Collectors.toSet());
    List<TableRoute> routes =
        TableInventory.find(
            set,
            catalog,
            name -> {
              Optional<Table> table =
                  quiet.contains(name) ? Optional.empty() : failures.load(catalog, name, known);
              table.ifPresent(loaded -> versions.put(name, versionOf(loaded)));
              return table;
            });
    Set<List<String>> found = routes.stream().map(set::tablesOf).collect(Collectors.toSet());
    members.keySet().removeIf(names -> !found.contains(names) && !quiet.contains(names.get(0)));
    boolean hasMore = false;
    for (TableRoute route : routes) {
      known.add(route.table());
      if (failures.tables().contains(route.table())) {
        continue;
      }
      // The caller's own failure, such as a closed output, is not the table's.
      List<Outcome> done = new ArrayList<>();
      try {
        hasMore |=
            members
                .computeIfAbsent(set.tablesOf(route), Member::new)
                .takeTurn(effort, versions, done::add);
      } catch (RuntimeException e) {
        if (!Thread.currentThread().isInterrupted()) {
          failures.add(route.table(), e);
        }
      }
      done.forEach(outcomes);
      if (Thread.currentThread().isInterrupted()) {
        return false;
      }
    }
    return hasMore;
  }

  private boolean hasPassed(long deadline) {
    return nanoTime.getAsLong() - deadline >= 0;
  }

  /** A table that is created again under its name may have the same location. */
  private static String versionOf(Table table) {
    TableMetadata metadata = ((HasTableOperations) table).operations().current();
    return metadata.uuid() + " " + metadata.metadataFileLocation();
  }

  /** One route's tables, and what they were like when their last complete turn began. */
  private final class Member {
    private final List<String> names;
    private final Maintenance maintenance;
    private List<String> tidied = List.of();
    private Duration rest = FIRST_REST;
    private long tidiedAt;
    private long nextLook = nanoTime.getAsLong();

    Member(List<String> names) {
      this.names = names;
      this.maintenance =
          new Maintenance(names, set.common().maintenance().orphanAge(), catalog, scratch);
    }

    /** Returns whether the turn was cut short. A thorough one never is, since no other follows. */
    boolean takeTurn(Effort effort, Map<String, String> loaded, Consumer<Outcome> outcomes) {
      List<String> versions =
          names.stream().map(name -> loaded.computeIfAbsent(name, this::loadVersion)).toList();
      boolean isUnchanged = versions.equals(tidied);
      if (effort == Effort.STEADY && isUnchanged && !hasPassed(tidiedAt + rest.toNanos())) {
        long now = nanoTime.getAsLong();
        nextLook = now + Math.min(now - tidiedAt, LONGEST_BETWEEN_LOOKS.toNanos());
        return false;
      }
      long end = nanoTime.getAsLong() + turnLength.toNanos();
      BooleanSupplier isTimeUp = () -> effort == Effort.STEADY && hasPassed(end);
      tidied = List.of();
      maintenance.round(effort, outcomes, isTimeUp);
      if (isTimeUp.getAsBoolean()) {
        return true;
      }
      tidied = versions;
      rest =
          isUnchanged ? Collections.min(List.of(rest.multipliedBy(2), LONGEST_REST)) : FIRST_REST;
      tidiedAt = nanoTime.getAsLong();
      return false;
    }

    private String loadVersion(String name) {
      return Catalogs.find(catalog, name).map(ManyTablesMaintenance::versionOf).orElse("");
    }
  }
}
