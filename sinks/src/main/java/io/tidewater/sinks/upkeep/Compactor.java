package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.files.LiveFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.DeleteFileSet;

/** Rewrites groups of a table's files, and commits a few groups at a time. */
final class Compactor {
  private static final int MAX_PASSES = 5;
  private static final int MAX_GROUPS_IN_COMMIT = 100;

  /** What to rewrite, and how. */
  record Work(List<List<StoredFile>> groups, FileRewrite.Sieve sieve) {
    int files() {
      return groups.stream().mapToInt(List::size).sum();
    }
  }

  /** What was done. */
  static final class Tally {
    long filesIn;
    long filesOut;
    long bytesOut;
    long sievedOut;
    long redone;
    long deleteFiles;
  }

  private final MaintainedTable kept;
  private final Path scratch;
  private final BooleanSupplier isTimeUp;

  Compactor(MaintainedTable kept, Path scratch) {
    this(kept, scratch, () -> false);
  }

  /** Once its time is up, it leaves the groups that it has not begun. It always does the first. */
  Compactor(MaintainedTable kept, Path scratch, BooleanSupplier isTimeUp) {
    this.isTimeUp = isTimeUp;
    this.kept = kept;
    this.scratch = scratch;
  }

  /** Plans and rewrites, and does so again while that leaves work. */
  Tally run(Function<Table, Work> planner) {
    Tally tally = new Tally();
    for (int pass = 0; pass < MAX_PASSES; pass++) {
      TableMetadata base = kept.refresh();
      if (base.currentSnapshot() == null) {
        break;
      }
      Table table = kept.at(base);
      Work work = planner.apply(table);
      long redone = tally.redone;
      rewrite(base, work, tally);
      // Merged files come out smaller than their parts, so several of one partition may now fit in
      // one.
      long partitions =
          work.groups.stream()
              .map(group -> group.get(0).file().partition().toString())
              .distinct()
              .count();
      if ((tally.redone == redone && partitions == work.groups.size()) || isTimeUp.getAsBoolean()) {
        break;
      }
    }
    dropIdleDeletes(tally);
    return tally;
  }

  private void rewrite(TableMetadata base, Work work, Tally tally) {
    Table table = kept.at(base);
    // Each writer of the stream reads the keys of all that a commit adds, before its next
    // checkpoint.
    long maxBytes = new RewritePlanner(table).targetBytes();
    List<FileRewrite> written = new ArrayList<>();
    long bytes = 0;
    long rows = 0;
    for (List<StoredFile> group : work.groups) {
      long groupBytes = group.stream().mapToLong(StoredFile::liveBytes).sum();
      long groupRows = group.stream().mapToLong(file -> file.file().recordCount()).sum();
      if (written.size() == MAX_GROUPS_IN_COMMIT
          || bytes + groupBytes > maxBytes
          || rows + groupRows > RewritePlanner.MAX_ROWS) {
        commit(base, written, tally);
        bytes = 0;
        rows = 0;
      }
      try {
        written.add(FileRewrite.of(table, group, work.sieve, scratch));
      } catch (RuntimeException e) {
        if (kept.refresh().snapshot(base.currentSnapshot().snapshotId()) != null) {
          written.forEach(FileRewrite::discard);
          throw e;
        }
        // Another has expired the snapshot, and with it some of the files.
        tally.redone++;
      }
      bytes += groupBytes;
      rows += groupRows;
      if (isTimeUp.getAsBoolean()) {
        break;
      }
    }
    commit(base, written, tally);
  }

  private void commit(TableMetadata base, List<FileRewrite> written, Tally tally) {
    List<FileRewrite> landed =
        written.isEmpty() ? List.of() : new RewriteCommit(kept, base, written).commit();
    tally.redone += written.size() - landed.size();
    for (FileRewrite rewrite : landed) {
      DataFile output = rewrite.output();
      tally.filesIn += rewrite.inputs().size();
      tally.filesOut += output == null ? 0 : 1;
      tally.bytesOut += output == null ? 0 : output.fileSizeInBytes();
      tally.sievedOut += rewrite.sievedOut();
    }
    written.clear();
  }

  /** Drops the delete files, of other writers, that no longer apply to any data file. */
  private void dropIdleDeletes(Tally tally) {
    DeleteFileSet idle = DeleteFileSet.create();
    kept.commit(
        (draft, unused) -> {
          LiveFiles files = kept.filesAt(draft.current());
          idle.clear();
          files.allDeletes().stream()
              .filter(
                  file -> {
                    String owner = ContentFileUtil.referencedDataFileLocation(file);
                    return owner == null || files.find(owner) == null;
                  })
              .forEach(idle::add);
          if (!idle.isEmpty()) {
            StoredFile.in(draft.table(), Expressions.alwaysTrue())
                .forEach(file -> file.task().deletes().forEach(idle::remove));
          }
          if (!idle.isEmpty()) {
            RewriteFiles update = draft.table().newRewrite();
            idle.forEach(update::deleteFile);
            kept.carrying(draft, update);
          }
        });
    tally.deleteFiles += idle.size();
  }
}
