package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.Layout;
import io.tidewater.sinks.internal.Limits;
import io.tidewater.sinks.internal.RowTypes;
import io.tidewater.sinks.internal.Tables;
import io.tidewater.sinks.internal.Tombstones;
import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.files.OpenFile;
import io.tidewater.sinks.internal.files.PartFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/** Writes deletes as tombstones: their key and version, and the time. */
final class TombstoneFiles {
  private final PartFiles files;
  private final List<RowData.FieldGetter> getters = new ArrayList<>();

  TombstoneFiles(Tables tables, Layout layout, FileNames names, long part, Limits limits) {
    Table table = Objects.requireNonNull(tables.tombstones());
    this.files = new PartFiles(table, Tombstones.schemaIn(table, layout), names, part, limits);
    RowType rowType = RowTypes.rowType(layout.rows());
    for (NestedField column : layout.identity().columns()) {
      int position = Layout.position(layout.rows(), column.name());
      getters.add(RowData.createFieldGetter(rowType.getTypeAt(position), position));
    }
  }

  OpenFile write(RowData delete) {
    GenericRowData tombstone = new GenericRowData(getters.size() + 1);
    for (int i = 0; i < getters.size(); i++) {
      tombstone.setField(i, getters.get(i).getFieldOrNull(delete));
    }
    tombstone.setField(getters.size(), TimestampData.fromEpochMillis(System.currentTimeMillis()));
    return files.write(files.partitionOf(tombstone), tombstone);
  }

  List<String> finish() {
    return files.finish();
  }

  void abandon() {
    files.abandon();
  }
}
