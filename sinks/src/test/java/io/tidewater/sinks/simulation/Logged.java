package io.tidewater.sinks.simulation;
import org.apache.flink.table.data.RowData;
import io.tidewater.sinks.internal.write.TableWriter;

/** A record in a job's log. */
interface Logged {
  RowData toRow();

  void sendTo(TableWriter writer);
}
