package io.tidewater.jobs.view.query;

import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.sql.SqlColumns;
import java.util.Arrays;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;

/** An input of a query. Any of them may lose rows, if only to an erasure. */
final class InputScan implements ScanTableSource, SupportsProjectionPushDown {
  private final QueryEnds ends;
  private final boolean isBatch;
  private ReadableTable table;

  InputScan(ReadableTable table, QueryEnds ends, boolean isBatch) {
    this.table = table;
    this.ends = ends;
    this.isBatch = isBatch;
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return isBatch ? ChangelogMode.insertOnly() : ChangelogMode.all();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext provided, StreamExecutionEnvironment environment) {
        return SqlColumns.toSql(ends.read(table), table.columns());
      }

      @Override
      public boolean isBounded() {
        return isBatch;
      }
    };
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyProjection(int[][] fields, DataType produced) {
    table =
        table.select(
            Arrays.stream(fields)
                .map(path -> table.columns().columns().get(path[0]).name())
                .toList());
  }

  @Override
  public DynamicTableSource copy() {
    return new InputScan(table, ends, isBatch);
  }

  @Override
  public String asSummaryString() {
    return table.name();
  }
}
