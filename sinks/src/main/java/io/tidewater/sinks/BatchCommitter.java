package io.tidewater.sinks;

import io.tidewater.sinks.internal.Batch;
import io.tidewater.sinks.internal.commit.TableCommitter.Origin;
import java.io.IOException;
import java.util.Collection;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;

/** Runs a sink's {@link Commits} in Flink. */
final class BatchCommitter implements Committer<Batch> {
  private final Commits commits;
  private final long restoredCheckpoint;
  private final SinkGauges.OfCommitter gauges;

  BatchCommitter(Target target, CommitterInitContext context) {
    this.commits = new Commits(target);
    this.restoredCheckpoint = context.getRestoredCheckpointId().orElse(-1);
    this.gauges = new SinkGauges.OfCommitter(context.metricGroup(), target);
  }

  @Override
  public void commit(Collection<CommitRequest<Batch>> requests) throws IOException {
    for (CommitRequest<Batch> request : requests) {
      Batch batch = request.getCommittable();
      gauges.begin();
      commits.commit(
          batch, batch.checkpoint() <= restoredCheckpoint ? Origin.RESTORED : Origin.LIVE);
      gauges.end(batch);
    }
  }

  @Override
  public void close() {
    commits.close();
  }
}
