package io.tidewater.sinks;

import io.tidewater.sinks.internal.connect.SinkConfig;
import io.tidewater.sinks.internal.flink.BatchCommitter;
import io.tidewater.sinks.internal.flink.Batcher;
import io.tidewater.sinks.internal.flink.StateSerializer;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.state.BatchPart;
import java.io.IOException;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessageTypeInfo;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * The sink as Flink sees it.
 *
 * <pre>
 * writer ─┐ parts             batches
 * writer ─┼───────▶ batcher ─────────▶ committer
 * writer ─┘        (at the barrier)    (once the checkpoint is complete)
 * </pre>
 */
record TwoPhaseSink(SinkConfig config, @Nullable Rejections rejections)
    implements Sink<Change>, SupportsPreCommitTopology<BatchPart, Batch>, SupportsCommitter<Batch> {

  @Override
  public SinkWriter<Change> createWriter(WriterInitContext context) throws IOException {
    return new ChangeSinkWriter(config, rejections, context);
  }

  @Override
  public DataStream<CommittableMessage<Batch>> addPreCommitTopology(
      DataStream<CommittableMessage<BatchPart>> parts) {
    return parts
        .global()
        .transform(
            TableSink.BATCHER_NAME,
            CommittableMessageTypeInfo.of(() -> StateSerializer.BATCH),
            new Batcher(config))
        .uid("batcher")
        .setParallelism(1)
        .setMaxParallelism(1)
        // Flink runs a committer beside each writer. Only the first gets work.
        .global();
  }

  @Override
  public Committer<Batch> createCommitter(CommitterInitContext context) {
    return new BatchCommitter(config, context);
  }

  @Override
  public SimpleVersionedSerializer<BatchPart> getWriteResultSerializer() {
    return StateSerializer.PART;
  }

  @Override
  public SimpleVersionedSerializer<Batch> getCommittableSerializer() {
    return StateSerializer.BATCH;
  }
}
