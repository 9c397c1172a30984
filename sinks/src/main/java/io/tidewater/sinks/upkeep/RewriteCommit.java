package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.commit.CommitDraft;
import io.tidewater.sinks.internal.commit.DeleteWriter;
import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.erasure.ViewRecord;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.roaringbitmap.RoaringBitmap;

/**
 * Swaps files for their rewrites. Iceberg would reject a rewrite whose rows have been deleted from
 * since; this carries those deletes over to the new files instead.
 */
final class RewriteCommit implements MaintainedTable.Attempt {
  private final MaintainedTable kept;
  private final TableMetadata base;
  private final List<FileRewrite> rewrites;

  private List<FileRewrite> landing = List.of();
  private final List<FileRewrite> unneeded = new ArrayList<>();

  RewriteCommit(MaintainedTable kept, TableMetadata base, List<FileRewrite> rewrites) {
    this.kept = kept;
    this.base = base;
    this.rewrites = rewrites;
  }

  /** Returns the rewrites that landed. The files of the others are deleted. */
  List<FileRewrite> commit() {
    kept.commit(this);
    rewrites.stream()
        .filter(rewrite -> !landing.contains(rewrite) || unneeded.contains(rewrite))
        .forEach(FileRewrite::discard);
    return landing;
  }

  @Override
  public void on(CommitDraft draft, List<String> scratch) {
    TableMetadata head = draft.current();
    LiveFiles files = kept.filesAt(head);
    unneeded.clear();
    landing = isVoid(head, files) ? List.of() : rewrites.stream().filter(this::hasItsFile).toList();
    Map<FileRewrite, RoaringBitmap> deleted = new HashMap<>();
    landing.forEach(rewrite -> deleted.put(rewrite, rewrite.deletedAt(files)));
    boolean isAccepted = isAcceptedByIceberg(files, deleted);
    long erasures = BannedSubjects.generation(head.properties());
    landing =
        landing.stream()
            .filter(
                rewrite ->
                    liveInputs(rewrite, files).size() == rewrite.inputs().size()
                        // The rows of a file that is gone may have been erased, and must not even
                        // be hidden in a new one.
                        || (isAccepted && rewrite.erasures() >= erasures))
            .toList();
    landing = landing.stream().filter(rewrite -> !liveInputs(rewrite, files).isEmpty()).toList();
    if (landing.isEmpty() || !isAcceptedByIceberg(files, deleted)) {
      landing = List.of();
      return;
    }
    Swap swap =
        new Swap(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    DeleteWriter deletes = DeleteWriter.forTable(draft.table());
    for (FileRewrite rewrite : landing) {
      for (DataFile input : liveInputs(rewrite, files)) {
        swap.oldData.add(input);
        swap.oldDeletes.addAll(files.ownDeletes(input));
      }
      DataFile output = rewrite.output();
      RoaringBitmap carried = Objects.requireNonNull(deleted.get(rewrite));
      if (output == null || carried.getLongCardinality() == output.recordCount()) {
        unneeded.add(rewrite);
        continue;
      }
      swap.newData.add(output);
      if (!carried.isEmpty()) {
        deletes.write(output, PositionDeleteIndex.empty(), carried);
      }
    }
    for (DeleteFile file : deletes.finish()) {
      swap.newDeletes.add(file);
      scratch.add(file.location());
    }
    // Readers of a table's changes pass over a replacement, which must therefore keep every row.
    boolean dropsRows = landing.stream().anyMatch(rewrite -> rewrite.sievedOut() > 0);
    kept.carrying(
        draft, dropsRows ? swap.asOverwrite(draft.table()) : swap.asReplacement(draft.table()));
  }

  private record Swap(
      List<DataFile> oldData,
      List<DeleteFile> oldDeletes,
      List<DataFile> newData,
      List<DeleteFile> newDeletes) {

    RewriteFiles asReplacement(Table table) {
      RewriteFiles update =
          table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
      oldData.forEach(update::deleteFile);
      oldDeletes.forEach(update::deleteFile);
      newData.forEach(update::addFile);
      newDeletes.forEach(update::addFile);
      return update;
    }

    RowDelta asOverwrite(Table table) {
      RowDelta update =
          table
              .newRowDelta()
              .validateFromSnapshot(table.currentSnapshot().snapshotId())
              .validateDeletedFiles();
      oldData.forEach(update::removeRows);
      oldDeletes.forEach(update::removeDeletes);
      newData.forEach(update::addRows);
      newDeletes.forEach(update::addDeletes);
      return update;
    }
  }

  /**
   * A rollback may have brought dropped rows back, and a new equality delete would miss the new
   * files. In a view, they may have rows that are to be purged, and must not even be hidden.
   */
  private boolean isVoid(TableMetadata head, LiveFiles files) {
    Snapshot start = base.currentSnapshot();
    return !head.uuid().equals(base.uuid())
        || ViewRecord.isPurgedBetween(base, head)
        || SnapshotMark.of(start).isRolledBackIn(kept.table, head)
        || files.equalityDeletes().stream()
            .anyMatch(
                file ->
                    Objects.requireNonNullElse(file.fileSequenceNumber(), 0L)
                        > start.sequenceNumber());
  }

  /**
   * Iceberg takes no replacement that adds more rows than it removes, or that adds deletes and
   * removes none.
   */
  private boolean isAcceptedByIceberg(LiveFiles files, Map<FileRewrite, RoaringBitmap> deleted) {
    long surplus = 0;
    boolean addsDeletes = false;
    boolean removesDeletes = false;
    for (FileRewrite rewrite : landing) {
      DataFile output = rewrite.output();
      long carried = Objects.requireNonNull(deleted.get(rewrite)).getLongCardinality();
      if (output != null && carried < output.recordCount()) {
        surplus += output.recordCount();
        addsDeletes |= carried > 0;
      }
      for (DataFile input : liveInputs(rewrite, files)) {
        surplus -= input.recordCount();
        removesDeletes |= !files.ownDeletes(input).isEmpty();
      }
    }
    return surplus <= 0 && (removesDeletes || !addsDeletes);
  }

  private boolean hasItsFile(FileRewrite rewrite) {
    DataFile output = rewrite.output();
    return output == null || kept.table.io().newInputFile(output.location()).exists();
  }

  private static List<DataFile> liveInputs(FileRewrite rewrite, LiveFiles files) {
    return rewrite.inputs().stream()
        .flatMap(input -> Stream.ofNullable(files.find(input.file().location())))
        .toList();
  }
}
