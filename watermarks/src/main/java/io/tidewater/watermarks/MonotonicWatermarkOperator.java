package io.tidewater.watermarks;

import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the watermark in state, and emits it again after a restore. See {@link
 * Watermarks#neverBack}.
 */
final class MonotonicWatermarkOperator<T> extends AbstractStreamOperator<T>
    implements OneInputStreamOperator<T, T> {
  private static final long serialVersionUID = 1L;

  private transient @Nullable ListState<Long> state;
  private long reached = Long.MIN_VALUE;
  private long emitted = Long.MIN_VALUE;

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("watermark-v1", LongSerializer.INSTANCE));
    // Downstream had reached the lowest, or more if that task was idle, but never past the highest.
    for (long watermark : state.get()) {
      reached = Math.max(reached, watermark);
    }
  }

  @Override
  public void processElement(StreamRecord<T> element) {
    catchUp();
    output.collect(element);
  }

  @Override
  public void processWatermark(Watermark mark) {
    if (mark.getTimestamp() == Long.MAX_VALUE) {
      // The end of one run's input is not the end of time for the next.
      output.emitWatermark(mark);
    } else {
      reached = Math.max(reached, mark.getTimestamp());
      catchUp();
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    Objects.requireNonNull(state).update(List.of(reached));
  }

  private void catchUp() {
    if (reached > emitted) {
      emitted = reached;
      output.emitWatermark(new Watermark(reached));
    }
  }
}
