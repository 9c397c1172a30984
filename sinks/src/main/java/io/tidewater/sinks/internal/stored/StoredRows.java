package io.tidewater.sinks.internal.stored;

import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.OpenFile;
import io.tidewater.sinks.internal.index.KeyIndex;
import io.tidewater.sinks.internal.index.KeyIndex.Place;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.model.VersionsColumn;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What a writer that merges knows of its keys' rows, besides their places. It follows the writer's
 * {@link KeyIndex}, and is lost with it.
 */
public final class StoredRows implements KeyIndex.Meetings, AutoCloseable {
  private final boolean isPartial;
  private final RowCache cache;
  private final KnownDeletes deleted;
  private final RowsWithValue withVersions;
  private final @Nullable RowsWithValue erasures;
  private final Map<String, RoaringBitmap> doubles = new LinkedHashMap<>();
  private boolean areNewRowsMoved;

  public StoredRows(
      SinkLayout layout, LiveFiles rows, @Nullable LiveFiles tombstones, Path directory) {
    this.isPartial = layout.isPartial();
    this.cache = new RowCache(directory);
    this.deleted = new KnownDeletes(rows);
    this.withVersions = new RowsWithValue(VersionsColumn.NAME, rows);
    this.erasures =
        tombstones == null || !isPartial ? null : new RowsWithValue(Tombstones.ERASED, tombstones);
  }

  /** Takes the bases that the index has just taken. */
  public void moveTo(
      LiveFiles rows, @Nullable LiveFiles tombstones, long committedPart, KeyIndex index) {
    cache.retain(index::has);
    deleted.moveTo(rows, committedPart);
    withVersions.moveTo(rows, index::has);
    if (erasures != null && tombstones != null) {
      erasures.moveTo(tombstones, index::has);
    }
    doubles.keySet().removeIf(location -> rows.find(location) == null);
  }

  /** Lets the index read files in which each row is a known one, so that the cache keeps it. */
  public void whileRowsMove(Runnable reading) {
    areNewRowsMoved = true;
    try {
      reading.run();
    } finally {
      areNewRowsMoved = false;
    }
  }

  @Override
  public void taken(byte[] key, Place row) {
    if (areNewRowsMoved) {
      cache.moved(key, row);
    } else {
      cache.replaced(key);
    }
  }

  @Override
  public void doubled(Place row) {
    doubles.computeIfAbsent(row.location(), unused -> new RoaringBitmap()).add(row.position());
  }

  /** The rows that are yet to be merged into their keys', by file. The caller takes them out. */
  public Map<String, RoaringBitmap> doubles() {
    return doubles;
  }

  /** It stays empty unless the table is partial. */
  public RowCache cache() {
    return cache;
  }

  public void rowWritten(OpenFile file, boolean hasVersions) {
    if (!isPartial) {
      withVersions.written(file, hasVersions);
    }
  }

  public void tombstoneWritten(OpenFile file, boolean isErasure) {
    if (erasures != null) {
      erasures.written(file, isErasure);
    }
  }

  public void handOver(long part, Map<String, RoaringBitmap> marks) {
    deleted.handOver(part, marks);
  }

  public boolean isLive(Place row) {
    return !deleted.has(row);
  }

  /** False if no older event can change the row. */
  public boolean mayHaveOlderValues(Place row) {
    return isPartial || withVersions.has(row);
  }

  public boolean isErasure(@Nullable Place tombstone) {
    return erasures != null && tombstone != null && erasures.has(tombstone);
  }

  @Override
  public void close() {
    cache.close();
  }
}
