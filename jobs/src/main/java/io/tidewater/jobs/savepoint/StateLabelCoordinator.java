package io.tidewater.jobs.savepoint;

import io.tidewater.sinks.TableConflictException;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.jspecify.annotations.Nullable;

/**
 * Puts the job's label into each checkpoint, and checks the one that is restored. As a coordinator
 * it does that on the JobManager before any task starts, so no task can commit, or fail first in a
 * way that Flink would restart.
 */
record StateLabelCoordinator(StateLabel label) implements OperatorCoordinator {

  record Maker(OperatorID id, StateLabel label) implements OperatorCoordinator.Provider {
    @Override
    public OperatorID getOperatorId() {
      return id;
    }

    @Override
    public OperatorCoordinator create(Context context) {
      return new StateLabelCoordinator(label);
    }
  }

  @Override
  public void checkpointCoordinator(long checkpoint, CompletableFuture<byte[]> state)
      throws IOException {
    state.complete(label.toBytes());
  }

  @Override
  public void resetToCheckpoint(long checkpoint, byte @Nullable [] state) throws IOException {
    try {
      if (state != null) {
        label.requireToFit(StateLabel.fromBytes(state));
      }
    } catch (TableConflictException e) {
      throw new SuppressRestartsException(e);
    }
  }

  @Override
  public void start() {}

  @Override
  public void close() {}

  @Override
  public void handleEventFromOperator(int task, int attempt, OperatorEvent event) {}

  @Override
  public void notifyCheckpointComplete(long checkpoint) {}

  @Override
  public void subtaskReset(int task, long checkpoint) {}

  @Override
  public void executionAttemptFailed(int task, int attempt, @Nullable Throwable reason) {}

  @Override
  public void executionAttemptReady(int task, int attempt, SubtaskGateway gateway) {}
}
