package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileInfo;

/**
 * Looks after a table and its tombstones, while sinks and other engines write them. The size of
 * files, the age of snapshots and the retention of tombstones come from the tables' properties. For
 * one thread.
 *
 * <pre>{@code
 * new Upkeep(catalog, "shop.orders", scratch)
 *     .run(new UpkeepPolicy(Effort.THOROUGH, Duration.ofDays(3)), EnumSet.allOf(Chore.class));
 * }</pre>
 */
public final class Upkeep {
  private final Catalog catalog;
  private final String name;
  private final Path scratch;

  /**
   * The scratch directory, on local disk, takes what does not fit in memory while rows are sorted.
   */
  public Upkeep(Catalog catalog, String table, Path scratch) {
    this.catalog = catalog;
    this.name = table;
    this.scratch = scratch;
  }

  /**
   * Does a round, or as much of it as comes before an interrupt. A chore with nothing to do has no
   * outcome.
   */
  public List<Outcome> run(UpkeepPolicy policy, Set<Chore> chores) {
    return run(policy, chores, () -> false);
  }

  /**
   * The same, for a caller that has other tables waiting. Once its time is up, compaction commits
   * the file that it is writing and leaves the rest to a later round. The other chores are still
   * done.
   */
  public List<Outcome> run(UpkeepPolicy policy, Set<Chore> chores, BooleanSupplier isTimeUp) {
    return new Round(policy, Mode.DO, isTimeUp).of(chores);
  }

  /** Says what a round would do to the tables as they are, and changes nothing. */
  public List<Outcome> plan(UpkeepPolicy policy, Set<Chore> chores) {
    return new Round(policy, Mode.PLAN, () -> false).of(chores);
  }

  private enum Mode {
    DO,
    PLAN
  }

  private final class Round {
    private final MaintainedTable main = MaintainedTable.load(catalog, name);
    private final List<Outcome> outcomes = new ArrayList<>();
    private final UpkeepPolicy policy;
    private final Effort effort;
    private final boolean acts;
    private final BooleanSupplier isTimeUp;

    Round(UpkeepPolicy policy, Mode mode, BooleanSupplier isTimeUp) {
      this.isTimeUp = isTimeUp;
      this.policy = policy;
      this.effort = policy.effort();
      this.acts = mode == Mode.DO;
    }

    List<Outcome> of(Set<Chore> chores) {
      if (TableUtil.formatVersion(main.table) < 2) {
        throw new TableConflictException(
            "Table " + name + " has format version 1; upgrade it to 2 or 3.");
      }
      try {
        for (Chore chore : Chore.values()) {
          for (MaintainedTable table : main.both()) {
            if (chores.contains(chore) && !Thread.currentThread().isInterrupted()) {
              perform(chore, table);
            }
          }
        }
      } catch (CancellationException interrupted) {
        // The thread's flag tells the caller.
      }
      return outcomes;
    }

    private void perform(Chore chore, MaintainedTable table) {
      boolean isMain = table.equals(main);
      switch (chore) {
        case COMPACT, TOMBSTONES -> {
          if (isMain == (chore == Chore.COMPACT)) {
            compact(
                chore,
                table,
                isMain
                    ? this::planCompaction
                    : tombstones -> TombstoneRetention.plan(tombstones, effort));
          }
        }
        case PURGE -> {
          if (isMain) {
            purge();
          }
        }
        case MANIFESTS -> mergeManifests(table);
        case EXPIRE ->
            expire(
                table,
                isMain
                    ? SnapshotExpiry.due(main, effort)
                    : SnapshotExpiry.dueTombstones(main, table, effort));
        case ORPHANS -> removeOrphans(table);
      }
    }

    private void purge() {
      var purge = new ViewPurge(main, scratch);
      if (!purge.isDue()) {
        return;
      }
      if (!acts) {
        report(main, Chore.PURGE, 1, 0, "would purge what an erasure has left of its inputs");
        return;
      }
      ViewPurge.Result result = purge.run(Map.of());
      outcomes.add(
          new Outcome(
              main.name, Chore.PURGE, result.removed().filesRewritten(), 0, result.summary()));
    }

    private Compactor.Work planCompaction(Table table) {
      return new Compactor.Work(
          new RewritePlanner(table)
              .plan(StoredFile.in(table, Expressions.alwaysTrue()), effort, file -> false),
          FileRewrite.Sieve.ALL);
    }

    private void compact(
        Chore chore, MaintainedTable table, Function<Table, Compactor.Work> planner) {
      if (!acts) {
        Compactor.Work work = planner.apply(table.at(table.refresh()));
        report(
            table,
            chore,
            work.files(),
            0,
            "would rewrite %,d files into %,d",
            work.files(),
            work.groups().size());
        return;
      }
      // Work on top of tombstones that are not in force yet may be undone with them, which harms
      // nothing.
      Compactor.Tally tally = new Compactor(table, scratch, isTimeUp).run(planner);
      report(
          table,
          chore,
          tally.filesIn,
          tally.redone,
          "rewrote %,d files into %,d, of %,d bytes"
              + (tally.sievedOut > 0 ? ", and dropped %,d delete markers" : ""),
          tally.filesIn,
          tally.filesOut,
          tally.bytesOut,
          tally.sievedOut);
      report(
          table,
          chore,
          tally.deleteFiles,
          0,
          "dropped %,d delete files that apply to nothing",
          tally.deleteFiles);
    }

    private void mergeManifests(MaintainedTable table) {
      int count =
          acts
              ? ManifestRewriter.rewrite(table, now -> ManifestRewriter.small(now, effort))
              : ManifestRewriter.small(table.at(table.refresh()), effort).size();
      report(
          table,
          Chore.MANIFESTS,
          count,
          0,
          acts ? "merged %,d manifests" : "would merge %,d manifests",
          count);
    }

    private void expire(MaintainedTable table, List<Snapshot> due) {
      long files = acts ? SnapshotExpiry.expire(main, table, due) : 0;
      report(
          table,
          Chore.EXPIRE,
          due.size(),
          0,
          acts ? "expired %,d snapshots, and deleted %,d files" : "would expire %,d snapshots",
          due.size(),
          files);
    }

    private void removeOrphans(MaintainedTable table) {
      // Read first: what this leaves uncommitted, the folder's later look at the table still finds.
      StoredProgress progress = main.progress();
      String obstacle =
          SnapshotExpiry.isAllowed(table.table)
              ? TableFolder.obstacleIn(table.table)
              : "it sets gc.enabled to false";
      TableFolder folder = obstacle == null ? new TableFolder(table) : null;
      if (folder == null || folder.obstacle() != null) {
        outcomes.add(
            new Outcome(
                table.name,
                Chore.ORPHANS,
                0,
                0,
                "left orphan files alone, because "
                    + (folder == null ? obstacle : folder.obstacle())));
        return;
      }
      long cutOff = System.currentTimeMillis() - policy.orphanAge().toMillis();
      List<String> orphans =
          folder.strays().stream()
              .filter(
                  file ->
                      file.createdAtMillis() < cutOff
                          && !FileNames.mayBeCommitted(file.location(), progress::of))
              .map(FileInfo::location)
              .toList();
      long deleted = acts ? FileDeleter.attempt(table.table.io(), orphans) : orphans.size();
      report(
          table,
          Chore.ORPHANS,
          orphans.size(),
          0,
          (acts ? "deleted" : "would delete")
              + " %,d orphan files"
              + (deleted < orphans.size() ? ", and could not delete %,d" : ""),
          deleted,
          orphans.size() - deleted);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The texts leave out the values that do not apply.
    private void report(
        MaintainedTable table,
        Chore chore,
        long count,
        long redone,
        String text,
        Object... values) {
      if (count > 0 || redone > 0) {
        String lost =
            redone == 0
                ? ""
                : "; discarded %d rewrites that conflicted with another writer".formatted(redone);
        outcomes.add(
            new Outcome(
                table.name, chore, count, redone, String.format(Locale.ROOT, text, values) + lost));
      }
    }
  }
}
