package io.tidewater.sinks.internal.flink;

import io.tidewater.sinks.internal.commit.TableCommitter.Origin;
import io.tidewater.sinks.internal.connect.RetryingCommitter;
import io.tidewater.sinks.internal.connect.SinkConfig;
import io.tidewater.sinks.internal.state.Batch;
import java.io.IOException;
import java.util.Collection;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;

/** Runs a sink's {@link RetryingCommitter} in Flink. */
public final class BatchCommitter implements Committer<Batch> {
  private final RetryingCommitter commits;
  private final long restoredCheckpoint;
  private final SinkGauges.OfCommitter gauges;

  public BatchCommitter(SinkConfig config, CommitterInitContext context) {
    this.commits = new RetryingCommitter(config);
    this.restoredCheckpoint = context.getRestoredCheckpointId().orElse(-1);
    this.gauges = new SinkGauges.OfCommitter(context.metricGroup(), config);
  }

  @Override
  public void commit(Collection<CommitRequest<Batch>> requests) throws IOException {
    for (CommitRequest<Batch> request : requests) {
      Batch batch = request.getCommittable();
      gauges.begin();
      Origin origin = batch.checkpoint() <= restoredCheckpoint ? Origin.RESTORED : Origin.LIVE;
      JobStop.onConflict(() -> commits.commit(batch, origin));
      gauges.end(batch);
    }
  }

  @Override
  public void close() {
    commits.close();
  }
}
