package io.tidewater.operators.rollup;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.operators.KeyedProcessOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;

/** Where a rollup's open windows come from when its job starts or restarts. */
public enum WindowState {
  /** From Flink's checkpoints, as far as they go. */
  CHECKPOINTED,

  /**
   * From the events table alone. In a job with many tables the windows can be ahead of a table that
   * has stopped, so a checkpoint of them could not be trusted. The state backend is then only
   * scratch space, and the tables are not looked at until the rollup's route has opened.
   */
  REBUILT;

  /** Runs a function that has keyed state. */
  <I, O> SingleOutputStreamOperator<O> process(
      KeyedStream<I, String> keyed,
      KeyedProcessFunction<String, I, O> function,
      TypeInformation<O> type) {
    return this == CHECKPOINTED
        ? keyed.process(function, type)
        : keyed.transform("", type, new Unsaved<>(function));
  }

  private static final class Unsaved<I, O> extends KeyedProcessOperator<String, I, O> {
    private static final long serialVersionUID = 1L;

    Unsaved(KeyedProcessFunction<String, I, O> function) {
      super(function);
    }

    @Override
    public OperatorSnapshotFutures snapshotState(
        long checkpoint,
        long timestamp,
        CheckpointOptions options,
        CheckpointStreamFactory streams) {
      return new OperatorSnapshotFutures();
    }
  }
}
