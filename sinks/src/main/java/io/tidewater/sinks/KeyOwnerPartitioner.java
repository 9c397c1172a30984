package io.tidewater.sinks;

import io.tidewater.sinks.internal.connect.SinkConfig;
import io.tidewater.sinks.internal.flink.JobStop;
import io.tidewater.sinks.internal.index.KeyOwnership;
import io.tidewater.sinks.internal.rows.RowForms;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Sends each row to the writer that owns its key. */
final class KeyOwnerPartitioner implements Partitioner<Change> {
  private static final long serialVersionUID = 1L;

  private final SinkConfig config;
  private transient @Nullable Map<Integer, KeyOwnership> bySchema;

  KeyOwnerPartitioner(SinkConfig config) {
    this.config = config;
  }

  @Override
  public int partition(Change change, int writers) {
    if (change instanceof Change.Upsert upsert) {
      return owner(upsert.row(), upsert.schema(), writers);
    }
    if (change instanceof Change.Partial partial) {
      return owner(partial.row(), partial.schema(), writers);
    }
    if (change instanceof Change.Patch patch) {
      return owner(patch.row(), patch.schema(), writers);
    }
    return change instanceof Change.Delete delete
        ? owner(delete.row(), delete.schema(), writers)
        : 0;
  }

  private int owner(RowData row, int schema, int writers) {
    if (writers == 1) {
      return 0;
    }
    if (bySchema == null) {
      bySchema = new HashMap<>();
    }
    KeyOwnership ownership = bySchema.get(schema);
    if (ownership == null) {
      ownership = new KeyOwnership(config.layout(), columns(schema), writers);
      bySchema.put(schema, ownership);
    }
    return ownership.ownerOf(row);
  }

  private Schema columns(int schema) {
    if (schema == Change.DECLARED_SCHEMA) {
      return config.layout().rows();
    }
    try {
      return JobStop.onConflict(() -> config.retrying("open", () -> storedColumns(schema)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Schema storedColumns(int schema) {
    try (SinkConfig.Connection connection = config.connect()) {
      return RowForms.columnsOf(config.layout(), schema, connection.tables().main());
    }
  }
}
