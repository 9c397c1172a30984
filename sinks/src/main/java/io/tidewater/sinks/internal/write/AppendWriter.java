package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.Layout;
import io.tidewater.sinks.internal.Limits;
import io.tidewater.sinks.internal.Part;
import io.tidewater.sinks.internal.RandomIds;
import io.tidewater.sinks.internal.RowTypes;
import io.tidewater.sinks.internal.Tables;
import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.files.PartFiles;
import io.tidewater.sinks.progress.Advance;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.iceberg.PartitionKey;
import org.jspecify.annotations.Nullable;

/** Writes every row. Rows of partitions that have no open file wait, and are written together. */
final class AppendWriter implements TableWriter {

  private static final int BYTES_AROUND_ROW = 128;

  private final Tables tables;
  private final Layout layout;
  private final Limits limits;
  private final FileNames names;
  private final RowDataSerializer serializer;
  private final ByPartition<RowData> waiting = new ByPartition<>();
  private long waitingBytes;
  private long part = 1;
  private @Nullable PartFiles files;

  AppendWriter(Tables tables, Layout layout, Limits limits, Share share) {
    this.tables = tables;
    this.layout = layout;
    this.limits = limits;
    this.names =
        new FileNames(layout.job(), new FileNames.Origin(RandomIds.next(), "any", share.writer()));
    this.serializer = new RowDataSerializer(RowTypes.rowType(layout.rows()));
  }

  @Override
  public void upsert(RowData row) {
    PartFiles current = files();
    PartitionKey partition = current.partitionOf(row);
    if (current.hasRoomFor(partition)) {
      current.write(partition, row);
      return;
    }
    BinaryRowData copy = serializer.toBinaryRow(row).copy();
    waiting.add(partition, copy);
    waitingBytes += copy.getSizeInBytes() + BYTES_AROUND_ROW;
    if (waitingBytes >= limits.bufferBytes()) {
      writeWaiting(current);
    }
  }

  @Override
  public void delete(RowData row) {
    throw new IllegalArgumentException(
        "The sink for " + layout.tableName() + " has no key, so it cannot take a delete");
  }

  @Override
  public Part cut(Advance advance) {
    List<String> written = List.of();
    if (files != null) {
      writeWaiting(files);
      written = files.finish();
      files = null;
    } else {
      tables.keepFresh();
    }
    return new Part(names.attempt(), part++, null, written, List.of(), Map.of(), advance);
  }

  @Override
  public long indexBytes() {
    return 0;
  }

  @Override
  public void close() {
    if (files != null) {
      files.abandon();
    }
  }

  private void writeWaiting(PartFiles current) {
    waiting.drain(current::write);
    waitingBytes = 0;
  }

  private PartFiles files() {
    if (files == null) {
      tables.keepFresh();
      files = new PartFiles(tables.main(), layout.rows(), names, part, limits);
    }
    return files;
  }
}
