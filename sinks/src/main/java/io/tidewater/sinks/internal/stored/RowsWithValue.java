package io.tidewater.sinks.internal.stored;

import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.OpenFile;
import io.tidewater.sinks.internal.files.RecordFiles;
import io.tidewater.sinks.internal.index.KeyIndex.Place;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/** Which rows of a table have a value in one column. Each file of others is read once at most. */
final class RowsWithValue {
  private final String column;
  private final Map<String, RoaringBitmap> byFile = new HashMap<>();
  private LiveFiles base;

  RowsWithValue(String column, LiveFiles base) {
    this.column = column;
    this.base = base;
  }

  void moveTo(LiveFiles newBase, Predicate<String> isIndexed) {
    base = newBase;
    byFile.keySet().removeIf(location -> base.find(location) == null && !isIndexed.test(location));
  }

  /** Notes the row that was just written to the file. */
  void written(OpenFile file, boolean hasValue) {
    RoaringBitmap positions =
        byFile.computeIfAbsent(file.location(), unused -> new RoaringBitmap());
    if (hasValue) {
      positions.add(file.lastPosition());
    }
  }

  boolean has(Place row) {
    return byFile.computeIfAbsent(row.location(), this::read).contains(row.position());
  }

  private RoaringBitmap read(String location) {
    RoaringBitmap positions = new RoaringBitmap();
    DataFile file = base.find(location);
    NestedField field = base.table().schema().asStruct().field(column);
    if (file != null && field != null) {
      RecordFiles.forEach(
          base.table(),
          file,
          new Schema(field),
          position -> true,
          (row, position) -> {
            if (row.get(0) != null) {
              positions.add(position);
            }
          });
    }
    return positions;
  }
}
