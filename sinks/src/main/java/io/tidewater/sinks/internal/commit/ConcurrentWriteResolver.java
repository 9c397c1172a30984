package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.index.KeyIndex;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.internal.state.Truncation;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Compares a batch's rows and deletes with what others committed after its writers last looked, and
 * marks the losers. Usually there is no such commit, and no file is read. When a commit must be
 * tried again, only files that are newer still are read, so a busy neighbour cannot starve it.
 */
final class ConcurrentWriteResolver implements AutoCloseable {
  private final SinkTables tables;
  private final SinkLayout layout;
  private final Path directory;
  private final BatchFiles own;
  private final TruncatedRows truncated;
  private final Set<String> attempts = new HashSet<>();
  private final Map<String, RoaringBitmap> marks = new HashMap<>();
  private long rowsSeenUpTo = Long.MAX_VALUE;
  private long tombstonesSeenUpTo = Long.MAX_VALUE;
  private @Nullable KeyIndex index;
  private @Nullable UnseenSources sources;

  ConcurrentWriteResolver(
      Batch batch, BatchFiles own, SinkTables tables, SinkLayout layout, Path directory) {
    this.tables = tables;
    this.layout = layout;
    this.directory = directory;
    this.own = own;
    this.truncated = new TruncatedRows(layout, batch, own);
    for (BatchPart part : batch.parts()) {
      attempts.add(part.attempt());
      addMarks(part.marks());
      BatchPart.Bases bases = part.bases();
      if (bases != null && part.changesRows()) {
        rowsSeenUpTo = Math.min(rowsSeenUpTo, bases.rows().sequence());
        tombstonesSeenUpTo = Math.min(tombstonesSeenUpTo, bases.tombstones().sequence());
      }
    }
  }

  /** All marks of the batch, the writers' too, if it is committed on top of these files. */
  Map<String, RoaringBitmap> against(
      LiveFiles rows, @Nullable LiveFiles tombstones, Truncation before, Truncation after) {
    Map<String, RoaringBitmap> all = truncated.addTo(losers(rows, tombstones), before, after, rows);
    SinkLayout.Interval interval = layout.interval();
    return interval == null
        ? all
        : new OverlappingRows(layout, interval, rows, all).addFor(own.rows());
  }

  private Map<String, RoaringBitmap> losers(LiveFiles rows, @Nullable LiveFiles tombstones) {
    List<DataFile> unseenRows = unseen(rows, rowsSeenUpTo);
    List<DataFile> unseenTombstones =
        tombstones == null ? List.of() : unseen(tombstones, tombstonesSeenUpTo);
    if (unseenRows.isEmpty() && unseenTombstones.isEmpty()) {
      return marks;
    }
    if (index == null) {
      index = new KeyIndex(tables, layout, directory);
      sources = layout.guard() == null ? null : new UnseenSources(own, tables, layout, directory);
    }
    if (sources != null) {
      sources.admit(rows, tombstones, unseenRows, unseenTombstones);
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
    return marks;
  }

  @Override
  public void close() {
    if (index != null) {
      index.close();
    }
    if (sources != null) {
      sources.close();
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
