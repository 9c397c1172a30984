package io.tidewater.sinks.sql;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.retry.Retry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/**
 * Gives each change a higher version than any before it, as its last column. All changes of a key
 * must come to one task.
 */
final class ArrivalVersions extends RichMapFunction<RowData, Change>
    implements CheckpointedFunction {
  private static final long serialVersionUID = 1L;
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final Map<String, String> catalog;
  private final String table;
  private transient @Nullable ListState<Long> state;
  private transient long last;

  ArrivalVersions(Map<String, String> catalog, String table) {
    this.catalog = catalog;
    this.table = table;
  }

  /** The state covers changes whose commit is still to come, and the tables a start without it. */
  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("version.v1", LongSerializer.INSTANCE));
    // No task writes 2^32 changes for one commit.
    last =
        Retry.on(failure -> !(failure instanceof NoSuchTableException))
                .within(PATIENCE)
                .get(this::commits)
            << Integer.SIZE;
    for (long restored : state.get()) {
      last = Math.max(last, restored);
    }
  }

  @Override
  public Change map(RowData row) {
    RowData versioned = new JoinedRowData(row, GenericRowData.of(++last));
    return row.getRowKind() == RowKind.DELETE || row.getRowKind() == RowKind.UPDATE_BEFORE
        ? new Change.Delete(versioned)
        : new Change.Upsert(versioned);
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    Objects.requireNonNull(state).update(List.of(last));
  }

  /** Sequence numbers rise with each snapshot, and no rollback or expiry lowers them. */
  private long commits() {
    try (Catalogs.OpenCatalog open = Catalogs.open(catalog)) {
      TableIdentifier name = TableIdentifier.parse(table);
      return Stream.of(name, Tombstones.tableFor(name))
          .mapToLong(
              each ->
                  SinkTables.operations(open.catalog().loadTable(each))
                      .current()
                      .lastSequenceNumber())
          .sum();
    }
  }
}
