package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.MovedRows;
import io.tidewater.sinks.internal.index.KeyIndex;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.internal.state.Truncation;
import io.tidewater.sinks.model.VersionsColumn;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Compares a batch's rows and deletes with what others committed after its writers last looked, and
 * marks the losers or, in a table with {@code _versions}, merges them. Usually there is no such
 * commit, and no file is read. When a commit must be tried again, only files that are newer still
 * are read, so a busy neighbour cannot starve it.
 */
final class ConcurrentWriteResolver implements AutoCloseable {
  private final SinkTables tables;
  private final SinkLayout layout;
  private final WriterLimits limits;
  private final BatchFiles own;
  private final TruncatedRows truncated;
  private final Set<String> attempts = new HashSet<>();
  private final Map<String, RoaringBitmap> marks = new HashMap<>();
  private SnapshotMark rowsSeen = new SnapshotMark(-1, Long.MAX_VALUE);
  private long tombstonesSeenUpTo = Long.MAX_VALUE;
  private @Nullable KeyIndex index;
  private @Nullable UnseenSources sources;
  private @Nullable ConcurrentMerges merges;

  ConcurrentWriteResolver(
      Batch batch, BatchFiles own, SinkTables tables, SinkLayout layout, WriterLimits limits) {
    this.tables = tables;
    this.layout = layout;
    this.limits = limits;
    this.own = own;
    this.truncated = new TruncatedRows(layout, batch);
    for (BatchPart part : batch.parts()) {
      attempts.add(part.attempt());
      addMarks(part.marks());
      BatchPart.Bases bases = part.bases();
      if (bases != null && part.changesRows()) {
        rowsSeen = bases.rows().sequence() < rowsSeen.sequence() ? bases.rows() : rowsSeen;
        tombstonesSeenUpTo = Math.min(tombstonesSeenUpTo, bases.tombstones().sequence());
      }
    }
  }

  /** The batch's files, with those of the rows that were merged for it. */
  BatchFiles files() {
    return merges == null
        ? own
        : new BatchFiles(
            Stream.concat(own.rows().stream(), merges.files().stream()).toList(), own.tombstones());
  }

  /** All marks of the batch, the writers' too, if it is committed on top of these files. */
  Map<String, RoaringBitmap> against(
      TableMetadata head,
      LiveFiles rows,
      @Nullable LiveFiles tombstones,
      Truncation before,
      Truncation after) {
    List<DataFile> unseenRows = unseen(rows, rowsSeen.sequence());
    List<DataFile> unseenTombstones =
        tombstones == null ? List.of() : unseen(tombstones, tombstonesSeenUpTo);
    boolean meetsOthers = !unseenRows.isEmpty() || !unseenTombstones.isEmpty();
    if (meetsOthers && layout.guard() != null) {
      sources =
          sources == null ? new UnseenSources(own, tables, layout, limits.indexPath()) : sources;
      sources.admit(rows, tombstones, unseenRows, unseenTombstones);
    }
    List<DataFile> reached = truncated.reachedFiles(files().rows(), before, after, rows);
    if (VersionsColumn.in(head.schema()) != null) {
      merges = merges == null ? new ConcurrentMerges(tables, layout, limits, own, marks) : merges;
      if (tombstones != null) {
        merges.meetTombstones(tombstones, unseenTombstones);
      }
      if (unseenTombstones.isEmpty() && areOnlyMoved(unseenRows, head)) {
        merges.meetMoved(rows, unseenRows);
      } else {
        merges.meetRows(rows, unseenRows);
      }
      merges.meetTruncation(rows, reached, after);
      merges.merge(rows, after);
    } else if (meetsOthers) {
      markLosers(rows, tombstones, unseenRows, unseenTombstones);
    }
    Map<String, RoaringBitmap> all = truncated.addTo(marks, reached, after, rows);
    SinkLayout.Interval interval = layout.interval();
    return interval == null
        ? all
        : new OverlappingRows(layout, interval, rows, all).addFor(files().rows());
  }

  /** Then the writers have merged all that the files hold, and no value need be read. */
  private boolean areOnlyMoved(List<DataFile> unseen, TableMetadata head) {
    return !unseen.isEmpty()
        && unseen.stream().allMatch(file -> FileNames.isCopy(file.location()))
        && MovedRows.areAllSince(rowsSeen, tables.main(), head, this::isFromOwnWriter);
  }

  private void markLosers(
      LiveFiles rows,
      @Nullable LiveFiles tombstones,
      List<DataFile> unseenRows,
      List<DataFile> unseenTombstones) {
    if (index == null) {
      index = new KeyIndex(tables, layout, limits.indexPath());
    }
    KeyIndex keys = index;
    keys.moveTo(rows, tombstones, part -> false);
    for (DataFile file : own.rows()) {
      RoaringBitmap marked = marks.getOrDefault(file.location(), new RoaringBitmap());
      keys.readRows(file, (row, key, position) -> !marked.contains(position));
    }
    own.tombstones().forEach(file -> keys.readTombstones(file, (row, key, position) -> true));

    KeyIndex.Wanted inBatch = (row, key, position) -> keys.knows(key);
    unseenRows.forEach(file -> keys.readRows(file, inBatch));
    unseenTombstones.forEach(file -> keys.readTombstones(file, inBatch));
    addMarks(keys.takeMarks());
  }

  @Override
  public void close() {
    if (index != null) {
      index.close();
    }
    if (sources != null) {
      sources.close();
    }
    if (merges != null) {
      merges.close();
    }
  }

  private List<DataFile> unseen(LiveFiles files, long seenUpTo) {
    return files.all().stream()
        .filter(file -> LiveFiles.sequence(file) > seenUpTo && !isFromOwnWriter(file))
        .toList();
  }

  private boolean isFromOwnWriter(DataFile file) {
    FileNames.Origin origin = FileNames.originOf(file.location());
    return origin != null && attempts.contains(origin.attempt());
  }

  private void addMarks(Map<String, RoaringBitmap> more) {
    more.forEach(
        (location, positions) ->
            marks.computeIfAbsent(location, unused -> new RoaringBitmap()).or(positions));
  }
}
