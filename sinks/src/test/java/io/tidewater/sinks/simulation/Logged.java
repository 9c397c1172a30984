package io.tidewater.sinks.simulation;

import io.tidewater.sinks.internal.write.TableWriter;
import org.apache.flink.table.data.RowData;

/** A record in a job's log. */
interface Logged {
  RowData toRow();

  void sendTo(TableWriter writer);
}
