package io.tidewater.sinks.sql;

import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.internal.schema.RowTypes;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Writes a statement's rows through the {@link TableSink}. */
final class ConnectorSink implements DynamicTableSink {
  private final DeclaredTable declared;
  private @Nullable SinkTarget target;

  ConnectorSink(DeclaredTable declared) {
    this.declared = declared;
  }

  /**
   * A join or an aggregate takes a row back and gives it again under the same version. The first of
   * those would stay, or the delete would win, so only a table that goes by arrival takes updates.
   */
  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    if (declared.isBatch()) {
      throw declared.refusal(
          "the sink commits at checkpoints, which a batch lacks. Set execution.runtime-mode to streaming; the job still ends with its input.");
    }
    if (requested.containsOnly(RowKind.INSERT)) {
      return ChangelogMode.insertOnly();
    }
    if (declared.primaryKey().isEmpty()) {
      throw declared.refusal("the query updates or deletes rows, so declare a PRIMARY KEY.");
    }
    if (!target().isByArrival()) {
      throw declared.refusal(
          "the query updates or deletes rows, and a row may then change while its %s does not. Insert into a table without 'order-by', which keeps each key's last change."
              .formatted(String.join(", ", target().orderBy())));
    }
    return ChangelogMode.upsert(false);
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
    return new DataStreamSinkProvider() {
      @Override
      public DataStreamSink<?> consumeDataStream(
          ProviderContext provided, DataStream<RowData> rows) {
        return declared.withUsersJars(() -> write(rows, provided));
      }
    };
  }

  @Override
  public DynamicTableSink copy() {
    return new ConnectorSink(declared);
  }

  @Override
  public String asSummaryString() {
    return "Tidewater";
  }

  private DataStreamSink<?> write(DataStream<RowData> rows, ProviderContext provided) {
    if (!rows.getExecutionEnvironment().getCheckpointConfig().isCheckpointingEnabled()) {
      throw declared.refusal(
          "the sink commits at checkpoints. Set execution.checkpointing.interval.");
    }
    ReadableConfig options = declared.options();
    String uid =
        provided
            .generateUid("table")
            .orElse(declared.name() + "-" + options.get(TidewaterConnector.PROGRESS_NAME));
    TableSink sink = target().prepare().uid(uid).build();
    Schema columns = target().declaredIn(sink.columns());
    DataStream<RowData> stored =
        SqlColumns.fromSql(rows, declared.type(), columns).uid(uid + "-types");
    if (!options.get(TidewaterConnector.RECORD_WATERMARK)) {
      // Those of a mini-batch, for one, are only the time of day.
      stored =
          stored
              .assignTimestampsAndWatermarks(WatermarkStrategy.noWatermarks())
              .name("Drop watermarks")
              .uid(uid + "-watermarks");
    }
    if (!target().isByArrival()) {
      return sink.writeRows(stored);
    }
    return sink.write(
        stored
            .partitionCustom(
                (String key, int tasks) -> Math.floorMod(key.hashCode(), tasks),
                new KeyText(RowTypes.rowType(columns), target().key()))
            .map(new ArrivalVersions(declared.catalog(), declared.name()), sink.changeType())
            .name("Number each key's changes")
            .uid(uid + "-versions"));
  }

  private SinkTarget target() {
    if (target == null) {
      target = declared.withUsersJars(() -> SinkTarget.of(declared));
    }
    return target;
  }
}
