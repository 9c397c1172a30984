package io.tidewater.sinks.internal.flink;

import io.tidewater.sinks.internal.commit.BatchChain;
import io.tidewater.sinks.internal.connect.SinkConfig;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableSummary;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Runs a {@link BatchChain} in Flink: one batch, with the watermark, for each checkpoint. */
public final class Batcher extends AbstractStreamOperator<CommittableMessage<Batch>>
    implements OneInputStreamOperator<CommittableMessage<BatchPart>, CommittableMessage<Batch>> {
  private static final long serialVersionUID = 1L;

  private final SinkConfig sink;
  private transient @Nullable ListState<byte[]> state;
  private transient @Nullable BatchChain chain;
  private transient @Nullable Instant watermark;
  private transient long lastCheckpoint;
  private transient boolean finished;

  public Batcher(SinkConfig sink) {
    this.sink = sink;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>("progress", BytePrimitiveArraySerializer.INSTANCE));
    Progress restored = null;
    for (byte[] bytes : state.get()) {
      restored =
          SimpleVersionedSerialization.readVersionAndDeSerialize(StateSerializer.PROGRESS, bytes);
    }
    lastCheckpoint = context.getRestoredCheckpointId().orElse(0);
    // After a failure within the job, its last checkpoint has any commit that is still on its way.
    boolean isNewJob =
        restored == null || getRuntimeContext().getTaskInfo().getAttemptNumber() == 0;
    Progress inTable =
        JobStop.onConflict(() -> sink.retrying("open", () -> readProgress(isNewJob)));
    chain = new BatchChain(sink.layout().tableId(), inTable, restored);
  }

  @Override
  public void processElement(StreamRecord<CommittableMessage<BatchPart>> element) {
    if (element.getValue() instanceof CommittableWithLineage<BatchPart> part) {
      chain().add(part.getCommittable());
    }
  }

  @Override
  public void processWatermark(Watermark mark) {
    // The end of input says nothing of how complete the table is.
    if (mark.getTimestamp() != Long.MAX_VALUE) {
      // Flink's watermark is the last millisecond that is complete; ours is the first that is not.
      watermark = Instant.ofEpochMilli(mark.getTimestamp() + 1);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    if (!finished) {
      emitBatch(checkpoint);
    }
  }

  @Override
  public void finish() {
    finished = true;
    emitBatch(lastCheckpoint + 1);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    byte[] bytes =
        SimpleVersionedSerialization.writeVersionAndSerialize(
            StateSerializer.PROGRESS, chain().progress());
    Objects.requireNonNull(state).update(List.of(bytes));
  }

  private void emitBatch(long checkpoint) {
    lastCheckpoint = checkpoint;
    Batch batch = chain().cut(checkpoint, watermark);
    output.collect(new StreamRecord<>(new CommittableSummary<>(0, 1, checkpoint, 1, 0)));
    output.collect(new StreamRecord<>(new CommittableWithLineage<>(batch, checkpoint, 0)));
  }

  private Progress readProgress(boolean isNewJob) {
    try (SinkConfig.Connection connection = sink.connect()) {
      if (isNewJob) {
        TableProgress.fence(connection.tables().main());
      }

      return TableProgress.of(connection.tables().main(), sink.layout().job());
    }
  }

  private BatchChain chain() {
    return Objects.requireNonNull(chain);
  }
}
