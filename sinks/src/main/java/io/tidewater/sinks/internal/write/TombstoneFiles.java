package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.files.OpenFile;
import io.tidewater.sinks.internal.files.PartFiles;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.iceberg.Table;

/** Writes deletes as tombstones: their key and version, and the time. */
final class TombstoneFiles {
  private final PartFiles files;
  private final boolean marksErasures;
  private final List<RowData.FieldGetter> getters = new ArrayList<>();

  TombstoneFiles(
      SinkTables tables, SinkLayout layout, FileNames names, long part, WriterLimits limits) {
    Table table = Objects.requireNonNull(tables.tombstones());
    this.marksErasures = layout.isPartial();
    this.files =
        new PartFiles(table, Tombstones.schemaIn(table, layout), names, part, limits, file -> {});
    for (LogicalType type : RowTypes.rowType(layout.identity()).getChildren()) {
      getters.add(RowData.createFieldGetter(type, getters.size()));
    }
  }

  /** The row has the columns of {@link SinkLayout#identity}. */
  OpenFile write(RowData identity, boolean isErasure) {
    GenericRowData tombstone = new GenericRowData(getters.size() + (marksErasures ? 2 : 1));
    if (marksErasures && isErasure) {
      tombstone.setField(getters.size() + 1, true);
    }
    for (int i = 0; i < getters.size(); i++) {
      tombstone.setField(i, getters.get(i).getFieldOrNull(identity));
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

  long heldBytes() {
    return files.heldBytes();
  }
}
