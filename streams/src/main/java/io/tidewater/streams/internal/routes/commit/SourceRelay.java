package io.tidewater.streams.internal.routes.commit;

import io.tidewater.operators.internal.routing.source.RoutingSource;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.CoordinatorStore;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.jspecify.annotations.Nullable;

/** Passes the committer's messages on to the source's enumerator, which is in the same process. */
record SourceRelay(CoordinatorStore coordinators) implements OperatorCoordinator {
  record Maker(OperatorID getOperatorId) implements OperatorCoordinator.Provider {
    @Override
    public OperatorCoordinator create(Context context) {
      return new SourceRelay(context.getCoordinatorStore());
    }
  }

  @Override
  public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event)
      throws Exception {
    // The source has started, or there would be no route to tell of.
    ((OperatorCoordinator) coordinators.get(RoutingSource.COORDINATOR))
        .handleEventFromOperator(0, 0, event);
  }

  @Override
  public void checkpointCoordinator(long checkpoint, CompletableFuture<byte[]> state) {
    state.complete(new byte[0]);
  }

  @Override
  public void start() {}

  @Override
  public void close() {}

  @Override
  public void notifyCheckpointComplete(long checkpoint) {}

  @Override
  public void resetToCheckpoint(long checkpoint, byte @Nullable [] state) {}

  @Override
  public void subtaskReset(int subtask, long checkpoint) {}

  @Override
  public void executionAttemptFailed(int subtask, int attempt, @Nullable Throwable reason) {}

  @Override
  public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {}
}
