package io.tidewater.jobs.view.query.runtime;

import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Makes a stream of at most one row into one of exactly one, from the first step on. Flink's
 * streaming aggregate has no row while its input is empty, but SQL's has.
 *
 * <p>The row changes only at the end of a step, so no half-added total reaches the rest of the
 * query.
 */
public final class SingleRow<S> extends AbstractStreamOperator<RowData>
    implements TwoInputStreamOperator<RowData, S, RowData> {
  private static final long serialVersionUID = 1L;

  private final RowType type;
  private final List<Integer> counts;
  private transient @Nullable RowDataSerializer rows;
  private transient @Nullable ListState<RowData> saved;
  private transient @Nullable RowData shown;
  private transient @Nullable RowData next;
  private transient boolean hasStepped;

  private SingleRow(RowType type, List<Integer> counts) {
    this.type = type;
    this.counts = counts;
  }

  /** In place of a missing row it gives nulls, but zeros in the columns that are counts. */
  public static <S> DataStream<RowData> of(
      DataStream<RowData> changes, RowType type, List<Integer> counts, DataStream<S> steps) {
    return changes
        .connect(steps)
        .transform("The one row", InternalTypeInfo.of(type), new SingleRow<S>(type, counts))
        .forceNonParallel();
  }

  /** One row of nulls. */
  public static DataStream<RowData> ofNulls(RowType type, DataStream<?> steps) {
    return of(
        steps
            .<RowData>flatMap((step, out) -> {}, InternalTypeInfo.of(type))
            .name("No rows")
            .forceNonParallel(),
        type,
        List.of(),
        steps);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    rows = new RowDataSerializer(type);
    saved = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("row.v1", rows));
    saved.get().forEach(row -> shown = row);
    next = shown == null ? ofNothing() : shown;
  }

  @Override
  public void processElement1(StreamRecord<RowData> change) {
    RowKind kind = change.getValue().getRowKind();
    next =
        kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER
            ? copy(change.getValue(), RowKind.INSERT)
            : ofNothing();
  }

  @Override
  public void processElement2(StreamRecord<S> step) {
    hasStepped = true;
  }

  @Override
  public void processWatermark(Watermark ofEither) {}

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    finish();
  }

  @Override
  public void finish() throws Exception {
    RowData row = Objects.requireNonNull(next);
    if (!hasStepped || row.equals(shown)) {
      return;
    }
    if (shown != null) {
      output.collect(new StreamRecord<>(copy(shown, RowKind.UPDATE_BEFORE)));
    }
    output.collect(
        new StreamRecord<>(copy(row, shown == null ? RowKind.INSERT : RowKind.UPDATE_AFTER)));
    shown = row;
    Objects.requireNonNull(saved).update(List.of(row));
  }

  private RowData ofNothing() {
    GenericRowData row = new GenericRowData(type.getFieldCount());
    counts.forEach(column -> row.setField(column, 0L));
    return copy(row, RowKind.INSERT);
  }

  private RowData copy(RowData row, RowKind kind) {
    RowData copy = Objects.requireNonNull(rows).toBinaryRow(row).copy();
    copy.setRowKind(kind);
    return copy;
  }
}
