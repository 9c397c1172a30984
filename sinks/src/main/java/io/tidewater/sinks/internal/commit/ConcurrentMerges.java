package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.commit.BatchKeys.Delete;
import io.tidewater.sinks.internal.commit.BatchKeys.Row;
import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.index.KeyEncoder;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.merge.StoredVersions;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.Truncation;
import io.tidewater.sinks.model.VersionsColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows that a batch must be merged with, in a table that has {@code _versions}. Writers
 * rely on one thing: a stored row that meets a row of the batch is always marked, even if it has
 * all of that row's values. The merged rows join the batch, so a further try reads only newer
 * files.
 */
final class ConcurrentMerges implements AutoCloseable {
  private final SinkTables tables;
  private final SinkLayout layout;
  private final WriterLimits limits;
  private final BatchFiles own;
  private final Map<String, RoaringBitmap> marks;
  private final KeyEncoder keys;
  private final KeyEncoder mandatory;
  private final KeyEncoder versions;
  private final List<DataFile> merged = new ArrayList<>();
  private final List<DataFile> unlisted = new ArrayList<>();
  private final Set<String> read = new HashSet<>();
  private final Set<String> searched = new HashSet<>();
  private final Map<String, MergedRows.Wanted> wanted = new LinkedHashMap<>();
  private @Nullable BatchKeys batchKeys;

  /** It adds to the marks. */
  ConcurrentMerges(
      SinkTables tables,
      SinkLayout layout,
      WriterLimits limits,
      BatchFiles own,
      Map<String, RoaringBitmap> marks) {
    this.tables = tables;
    this.layout = layout;
    this.limits = limits;
    this.own = own;
    unlisted.addAll(own.rows());
    this.marks = marks;
    this.keys = new KeyEncoder(layout.identity(), layout.key());
    this.mandatory = new KeyEncoder(layout.identity(), layout.mandatoryKey());
    this.versions = new KeyEncoder(layout.identity(), layout.orderBy());
  }

  /** The files of merged rows so far. */
  List<DataFile> files() {
    return merged;
  }

  /** Marks the copies of the rows that the batch's writers have replaced or deleted. */
  void meetMoved(LiveFiles head, List<DataFile> copies) {
    readUnseen(
        head,
        copies,
        (key, row, place) -> {
          if (batchKeys().rowOf(key) != null
              || Arrays.compareUnsigned(versions.encode(row), batchKeys().deleteOf(key).version())
                  <= 0) {
            marks
                .computeIfAbsent(place.file().location(), unused -> new RoaringBitmap())
                .add(place.position());
          }
        });
  }

  void meetRows(LiveFiles head, List<DataFile> unseen) {
    readUnseen(
        head,
        unseen,
        (key, row, place) -> {
          want(place);
          want(batchKeys().rowOf(key));
        });
  }

  void meetTombstones(LiveFiles tombstones, List<DataFile> unseen) {
    for (DataFile file : unseen) {
      if (read.add(file.location())) {
        BatchKeys batch = batchKeys();
        readTombstones(
            file,
            tombstones.readDeleted(file),
            (key, delete) -> {
              if (batch.has(key) && batch.put(key, delete)) {
                want(batch.rowOf(key));
              }
            });
      }
    }
  }

  /** Finds the rows of these files that are newer than a truncation, but have older values. */
  void meetTruncation(LiveFiles head, List<DataFile> files, Truncation truncation) {
    byte[] truncatedAt = HexFormat.of().parseHex(truncation.version());
    int last = layout.identity().columns().size();
    Schema columns =
        TypeUtil.join(
            layout.identity(),
            new Schema(Objects.requireNonNull(VersionsColumn.in(tables.main().schema()))));
    for (DataFile file : files) {
      if (searched.add(truncation.version() + " " + file.location())) {
        new ColumnReader(tables.main(), columns)
            .read(
                file,
                head.readDeleted(file),
                (row, position) -> {
                  if (!row.isNullAt(last)
                      && !mandatory.hasNull(row)
                      && Arrays.compareUnsigned(versions.encode(row), truncatedAt) > 0
                      && StoredVersions.reachDownTo(
                          row.getBinary(last), truncatedAt, layout.tableName())) {
                    want(new Row(file, position));
                  }
                });
      }
    }
  }

  /** Merges all that have met, and marks what the merged rows replace. */
  void merge(LiveFiles head, Truncation truncation) {
    if (!wanted.isEmpty()) {
      BatchKeys batch = batchKeys();
      List<DataFile> written =
          new MergedRows(tables, layout, limits, batch, marks)
              .write(wanted.values(), head, truncation);
      wanted.clear();
      merged.addAll(written);
      unlisted.addAll(written);
    }
  }

  @Override
  public void close() {
    if (batchKeys != null) {
      batchKeys.close();
    }
  }

  private interface RowReader {
    void read(byte[] key, RowData identity, Row place);
  }

  private void readUnseen(LiveFiles head, List<DataFile> unseen, RowReader ofBatchKey) {
    for (DataFile file : unseen) {
      if (read.add(file.location())) {
        BatchKeys batch = batchKeys();
        readRows(
            file,
            head.readDeleted(file),
            (key, row, place) -> {
              if (batch.has(key)) {
                ofBatchKey.read(key, row, place);
              }
            });
      }
    }
  }

  /** The batch's files are read only once they are needed. */
  private BatchKeys batchKeys() {
    if (batchKeys == null) {
      BatchKeys batch = new BatchKeys(limits.indexPath());
      batchKeys = batch;
      own.tombstones()
          .forEach(file -> readTombstones(file, PositionDeleteIndex.empty(), batch::put));
    }
    BatchKeys batch = batchKeys;
    while (!unlisted.isEmpty()) {
      readRows(
          unlisted.remove(unlisted.size() - 1),
          PositionDeleteIndex.empty(),
          (key, row, place) -> {
            Row other = batch.rowOf(key);
            if (other == null || isMarked(other)) {
              batch.put(key, place);
            } else if (!isMarked(place)) {
              // A writer built its index again between two parts of the batch.
              want(other);
              want(place);
            }
          });
    }
    return batch;
  }

  private void readRows(DataFile file, PositionDeleteIndex deleted, RowReader reader) {
    new ColumnReader(tables.main(), layout.identity())
        .read(
            file,
            deleted,
            (row, position) -> {
              if (!mandatory.hasNull(row)) {
                reader.read(keys.encode(row), row, new Row(file, position));
              }
            });
  }

  private void readTombstones(
      DataFile file, PositionDeleteIndex deleted, BiConsumer<byte[], Delete> reader) {
    Table table = Objects.requireNonNull(tables.tombstones());
    List<NestedField> columns = new ArrayList<>(layout.identityIn(table.schema()).columns());
    int last = columns.size();
    Optional.ofNullable(table.schema().asStruct().field(Tombstones.ERASED)).ifPresent(columns::add);
    new ColumnReader(table, new Schema(columns))
        .read(
            file,
            deleted,
            (row, position) ->
                reader.accept(
                    keys.encode(row),
                    new Delete(
                        versions.encode(row), row.getArity() > last && !row.isNullAt(last))));
  }

  private void want(@Nullable Row row) {
    if (row != null && !isMarked(row)) {
      wanted
          .computeIfAbsent(
              row.file().location(),
              unused -> new MergedRows.Wanted(row.file(), new RoaringBitmap()))
          .positions()
          .add(row.position());
    }
  }

  private boolean isMarked(Row row) {
    RoaringBitmap marked = marks.get(row.file().location());
    return marked != null && marked.contains(row.position());
  }
}
