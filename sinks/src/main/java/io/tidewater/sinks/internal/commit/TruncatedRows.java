package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.index.KeyEncoder;
import io.tidewater.sinks.internal.index.SourceCheck;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.state.Truncation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.roaringbitmap.RoaringBitmap;

/** Marks the rows that a truncation removes and that no writer has kept out. */
final class TruncatedRows {
  private final SinkLayout layout;
  private final Batch batch;

  private final Map<String, RoaringBitmap> found = new HashMap<>();
  private String foundFor = "";

  TruncatedRows(SinkLayout layout, Batch batch) {
    this.layout = layout;
    this.batch = batch;
  }

  /** The files to search, for a batch that takes the table from one truncation to the other. */
  List<DataFile> reachedFiles(
      List<DataFile> own, Truncation before, Truncation after, LiveFiles head) {
    if (!after.equals(before)) {
      return Stream.concat(own.stream(), head.all().stream()).toList();
    }
    return batch.parts().stream()
            .allMatch(
                part -> part.bases() == null || part.bases().rows().sequence() >= after.sequence())
        ? List.of()
        : own;
  }

  /** The marks, with those added that the truncation needs in these files. */
  Map<String, RoaringBitmap> addTo(
      Map<String, RoaringBitmap> marks, List<DataFile> files, Truncation after, LiveFiles head) {
    if (files.isEmpty()) {
      return marks;
    }
    if (!foundFor.equals(after.version())) {
      found.clear();
      foundFor = after.version();
    }
    Map<String, RoaringBitmap> all = new HashMap<>(marks);
    files.forEach(
        file -> {
          RoaringBitmap removed =
              found.computeIfAbsent(file.location(), unused -> find(file, after, head, marks));
          if (!removed.isEmpty()) {
            all.merge(file.location(), removed, (one, other) -> RoaringBitmap.or(one, other));
          }
        });
    return all;
  }

  private RoaringBitmap find(
      DataFile file, Truncation truncation, LiveFiles head, Map<String, RoaringBitmap> marks) {
    SourceCheck sources =
        layout.guard() == null ? null : new SourceCheck(layout, SourceCheck.Stage.COMMITTER);
    RoaringBitmap marked = marks.getOrDefault(file.location(), new RoaringBitmap());
    // Only a row that is still there is worth a stop.
    PositionDeleteIndex deleted =
        sources == null || head.find(file.location()) == null
            ? PositionDeleteIndex.empty()
            : head.readDeleted(file);
    KeyEncoder versions = new KeyEncoder(layout.identity(), layout.orderBy());
    RoaringBitmap removed = new RoaringBitmap();
    new ColumnReader(head.table(), layout.identity())
        .read(
            file,
            deleted,
            (row, position) -> {
              byte[] version = versions.encode(row);
              if (truncation.removes(version)) {
                if (sources != null && !marked.contains(position)) {
                  sources.admitRemoval(version, truncation);
                }
                removed.add(position);
              }
            });
    removed.runOptimize();
    return removed;
  }
}
