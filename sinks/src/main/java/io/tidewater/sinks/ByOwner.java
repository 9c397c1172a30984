package io.tidewater.sinks;

import io.tidewater.sinks.internal.Layout;
import io.tidewater.sinks.internal.index.Ownership;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Sends each row to the writer that owns its key. */
final class ByOwner implements Partitioner<Change> {
  private static final long serialVersionUID = 1L;

  private final Layout layout;
  private transient @Nullable Ownership ownership;

  ByOwner(Layout layout) {
    this.layout = layout;
  }

  @Override
  public int partition(Change change, int writers) {
    if (change instanceof Change.Upsert upsert) {
      return owner(upsert.row(), writers);
    }
    return change instanceof Change.Delete delete ? owner(delete.row(), writers) : 0;
  }

  private int owner(RowData row, int writers) {
    if (ownership == null) {
      ownership = new Ownership(layout, layout.rows(), writers);
    }
    return ownership.ownerOf(row);
  }
}
