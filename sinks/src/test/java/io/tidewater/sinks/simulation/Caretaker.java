package io.tidewater.sinks.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.upkeep.Chore;
import io.tidewater.sinks.upkeep.Outcome;
import io.tidewater.sinks.upkeep.Upkeep;
import io.tidewater.sinks.upkeep.UpkeepPolicy;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/**
 * The real {@link Upkeep}, on a catalog that fails and lets others act in the midst of its work.
 */
final class Caretaker implements Catalog {
  private final Simulation world;
  private final Random random;
  private Set<Chore> chores = Set.of();

  Caretaker(Simulation world, Random random) {
    this.world = world;
    this.random = random;
  }

  void round(Set<Chore> due) {
    if (!chores.isEmpty()) {
      return;
    }
    chores = due;
    Effort effort = random.nextInt(4) == 0 ? Effort.STEADY : Effort.THOROUGH;
    try {
      for (Outcome outcome :
          new Upkeep(this, Simulation.NAME.toString(), world.scratch)
              .run(new UpkeepPolicy(effort, Duration.ofDays(1)), chores)) {
        world.count(outcome.count() > 0 ? "upkeep: " + outcome.chore() : "upkeep: in vain");
      }
    } catch (Crash | CommitStateUnknownException e) {
      world.count("upkeep: crashes");
    } finally {
      chores = Set.of();
    }
  }

  @Override
  public Table loadTable(TableIdentifier name) {
    return WatchedOperations.watch(
        world.load(name),
        () -> {
          if (world.chance(8)) {
            world.interleave();
          }
        },
        commit -> {
          if (chores.contains(Chore.COMPACT) && world.chance(3)) {
            world.hurryAJob();
          }
          world.commitUnreliably(name.equals(Simulation.NAME) ? () -> checked(commit) : commit);
        });
  }

  private void checked(Runnable commit) {
    Snapshot before = world.table().currentSnapshot();
    commit.run();
    Table table = world.table();
    Snapshot after = table.currentSnapshot();
    if (!after.equals(before)) {
      world.outsiderCommitted(table, List.of(), List.of());
      assertThat(after.operation()).isEqualTo(DataOperations.REPLACE);
      if (after.summary().containsKey(SnapshotSummary.ADDED_DELETE_FILES_PROP)) {
        world.count("upkeep: deletes carried over");
      }
    }
    world.checkProgress(table);
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean dropTable(TableIdentifier name, boolean purge) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    throw new UnsupportedOperationException();
  }
}
