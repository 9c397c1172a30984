package io.tidewater.sinks.internal.history;

import io.tidewater.sinks.internal.commit.NewRows;
import io.tidewater.sinks.internal.settings.SinkLayout;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;

/**
 * Counts a revision's new intervals. One that is only written again with another end is no news.
 */
final class OpenedRows implements NewRows {
  private final Schema columns;
  private final long[] nulls;
  private long count;

  OpenedRows(Schema columns) {
    this.columns = columns;
    this.nulls = new long[columns.columns().size()];
  }

  void add(Record row) {
    count++;
    for (int i = 0; i < nulls.length; i++) {
      nulls[i] += row.get(i) == null ? 1 : 0;
    }
  }

  @Override
  public long count() {
    return count;
  }

  @Override
  public long nullsIn(String column) {
    return nulls[SinkLayout.position(columns, column)];
  }
}
