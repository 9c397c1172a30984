package io.tidewater.sinks.internal.stored;

import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.index.KeyIndex.Place;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * The deleted rows of a writer's base. A merge must not bring back a row that another engine has
 * deleted. The writer knows what its own marks have deleted, so it reads a file's deletes only when
 * their number shows that there are others.
 */
final class KnownDeletes {
  private final NavigableMap<Long, Map<String, RoaringBitmap>> uncommitted = new TreeMap<>();
  private final Map<String, RoaringBitmap> known = new HashMap<>();
  private final Map<String, RoaringBitmap> checked = new HashMap<>();
  private LiveFiles base;

  KnownDeletes(LiveFiles base) {
    this.base = base;
  }

  void handOver(long part, Map<String, RoaringBitmap> marks) {
    if (!marks.isEmpty()) {
      uncommitted.put(part, marks);
    }
  }

  void moveTo(LiveFiles newBase, long committedPart) {
    base = newBase;
    Map<Long, Map<String, RoaringBitmap>> committed = uncommitted.headMap(committedPart, true);
    committed
        .values()
        .forEach(marks -> marks.forEach((location, positions) -> knownIn(location).or(positions)));
    committed.clear();
    known.keySet().removeIf(location -> base.find(location) == null);
    checked.clear();
  }

  boolean has(Place row) {
    return checked.computeIfAbsent(row.location(), this::check).contains(row.position());
  }

  private RoaringBitmap check(String location) {
    DataFile file = base.find(location);
    if (file == null) {
      return new RoaringBitmap();
    }
    RoaringBitmap deleted = knownIn(location);
    if (base.deletesOf(file).stream().mapToLong(DeleteFile::recordCount).sum()
        != deleted.getLongCardinality()) {
      deleted.clear();
      base.readDeleted(file).forEach(position -> deleted.add(Math.toIntExact(position)));
    }
    return deleted;
  }

  private RoaringBitmap knownIn(String location) {
    return known.computeIfAbsent(location, unused -> new RoaringBitmap());
  }
}
