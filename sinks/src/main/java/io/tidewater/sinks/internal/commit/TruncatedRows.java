package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.Batch;
import io.tidewater.sinks.internal.Layout;
import io.tidewater.sinks.internal.Truncation;
import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.index.KeyEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.roaringbitmap.RoaringBitmap;

/** Marks the rows that a truncation removes and that no writer has kept out. */
final class TruncatedRows {
  private final Layout layout;
  private final Batch batch;
  private final BatchFiles own;
  private final Map<String, RoaringBitmap> found = new HashMap<>();
  private String foundFor = "";

  TruncatedRows(Layout layout, Batch batch, BatchFiles own) {
    this.layout = layout;
    this.batch = batch;
    this.own = own;
  }

  /**
   * The marks with these added, for a batch that takes the table from one truncation to the other.
   */
  Map<String, RoaringBitmap> addTo(
      Map<String, RoaringBitmap> marks, Truncation before, Truncation after, LiveFiles head) {
    boolean isNew = !after.equals(before);
    if (!isNew
        && batch.parts().stream()
            .allMatch(
                part ->
                    part.bases() == null || part.bases().rows().sequence() >= after.sequence())) {
      return marks;
    }
    if (!foundFor.equals(after.version())) {
      found.clear();
      foundFor = after.version();
    }
    Map<String, RoaringBitmap> all = new HashMap<>(marks);
    Stream.concat(own.rows().stream(), isNew ? head.all().stream() : Stream.empty())
        .forEach(
            file -> {
              RoaringBitmap removed =
                  found.computeIfAbsent(file.location(), unused -> find(file, after, head.table()));
              if (!removed.isEmpty()) {
                all.merge(file.location(), removed, (one, other) -> RoaringBitmap.or(one, other));
              }
            });
    return all;
  }

  private RoaringBitmap find(DataFile file, Truncation truncation, Table table) {
    KeyEncoder versions = new KeyEncoder(layout.identity(), layout.orderBy());
    RoaringBitmap removed = new RoaringBitmap();
    new ColumnReader(table, layout.identity())
        .read(
            file,
            PositionDeleteIndex.empty(),
            (row, position) -> {
              if (truncation.removes(versions.encode(row))) {
                removed.add(position);
              }
            });
    removed.runOptimize();
    return removed;
  }
}
