package io.tidewater.sinks;

import io.tidewater.sinks.internal.Batch;
import io.tidewater.sinks.internal.commit.TableCommitter;
import io.tidewater.sinks.internal.commit.TableCommitter.Origin;
import java.io.IOException;
import java.util.Collection;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.jspecify.annotations.Nullable;

/** Runs a {@link TableCommitter} in Flink. */
final class BatchCommitter implements Committer<Batch> {

  private record Connected(
      Target.Connection connection, TableCommitter committer, @Nullable Leader leader) {}

  private final Target target;
  private final long restoredCheckpoint;
  private final SinkGauges.OfCommitter gauges;
  private @Nullable Connected connected;
  private boolean hasFailed;

  BatchCommitter(Target target, CommitterInitContext context) {
    this.target = target;
    this.restoredCheckpoint = context.getRestoredCheckpointId().orElse(-1);
    this.gauges = new SinkGauges.OfCommitter(context.metricGroup(), target);
  }

  @Override
  public void commit(Collection<CommitRequest<Batch>> requests) throws IOException {
    for (CommitRequest<Batch> request : requests) {
      Batch batch = request.getCommittable();
      gauges.begin();
      Patience.retry(target, "commit to", () -> commitOnce(batch));
      gauges.end(batch);
    }
  }

  @Override
  public void close() {
    Connected last = connected;
    connected = null;
    if (last != null) {
      last.connection.close();
    }
  }

  private Batch commitOnce(Batch batch) {
    try {
      Connected tables = connected();
      if (tables.leader != null && !batch.isEmpty()) {
        tables.leader.awaitOffsetsOf(batch.progress());
      }
      Origin ofNew = hasFailed ? Origin.RETRIED : Origin.LIVE;
      tables.committer.commit(
          batch, batch.checkpoint() <= restoredCheckpoint ? Origin.RESTORED : ofNew);
      hasFailed = false;
      return batch;
    } catch (RuntimeException e) {
      hasFailed = true;
      // Connecting afresh also tells a table that was dropped from a catalog that is down.
      close();
      throw e;
    }
  }

  private Connected connected() {
    if (connected == null) {
      Target.Connection connection = target.connect();
      try {
        connected =
            new Connected(
                connection,
                new TableCommitter(connection.tables(), target.layout(), target.limits()),
                target.leaderIn(connection));
      } catch (RuntimeException e) {
        connection.close();
        throw e;
      }
    }
    return connected;
  }
}
