package io.tidewater.sinks.internal.changes;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.retry.Retry;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjIntConsumer;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads the files that orders name, in fixed columns. For one thread. */
public final class FileReading implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final FollowedTable followed;
  private final Schema columns;
  private final Catalogs.OpenCatalog catalog;
  private @Nullable Table table;
  private String layout = "";

  public FileReading(Map<String, String> catalog, FollowedTable followed, Schema columns) {
    this.followed = followed;
    this.columns = columns;
    this.catalog = Catalogs.open(catalog);
  }

  /** The positions of the file's rows that are not deleted. */
  public RoaringBitmap livePositions(FileOrder order) {
    RoaringBitmap live = new RoaringBitmap();
    if (order.file() != null) {
      DataFile file = (DataFile) parse(order.file(), order);
      List<DeleteFile> deletes =
          Arrays.stream(order.deletes()).map(json -> (DeleteFile) parse(json, order)).toList();
      RoaringBitmap deleted = new RoaringBitmap();
      LiveFiles.readDeleted(tableFor(order), file, deletes)
          .forEach(position -> deleted.add(Math.toIntExact(position)));
      live.add(0, file.recordCount());
      live.andNot(deleted);
    }
    return live;
  }

  /** Passes on the rows at these positions, in order. The row is reused. */
  public void read(FileOrder order, RoaringBitmap positions, ObjIntConsumer<RowData> rows) {
    if (columns.columns().isEmpty()) {
      RowData empty = new GenericRowData(0);
      positions.forEach((int position) -> rows.accept(empty, position));
    } else if (!positions.isEmpty()) {
      DataFile file = (DataFile) parse(Objects.requireNonNull(order.file()), order);
      new ColumnReader(tableFor(order), columns).readAt(file, positions, rows);
    }
  }

  @Override
  public void close() {
    catalog.close();
  }

  private ContentFile<?> parse(String json, FileOrder order) {
    return JsonUtil.parse(json, node -> ContentFileParser.fromJson(node, tableFor(order).specs()));
  }

  private Table tableFor(FileOrder order) {
    if (table == null || !order.layout().equals(layout)) {
      table =
          Retry.on(failure -> !(failure instanceof ConflictException))
              .within(PATIENCE)
              .get(() -> followed.loadFrom(catalog.catalog()));
      requireColumnsIn(table.schema());
      layout = order.layout();
    }
    return table;
  }

  /** A struct may gain fields. A name does not matter, since files go by ids. */
  private void requireColumnsIn(Schema current) {
    TypeUtil.indexById(columns.asStruct())
        .forEach(
            (id, field) -> {
              Type now = current.findType(id);
              if (now == null || (now.isPrimitiveType() && !now.equals(field.type()))) {
                throw ConflictException.of(
                    "Column %s of table %s was %s while the job read its changes. Start the job again, so that it takes the table's columns as they are now."
                        .formatted(
                            columns.findColumnName(id),
                            followed.name(),
                            now == null ? "dropped" : "changed to " + now));
              }
            });
  }
}
