package io.tidewater.sinks;

import io.tidewater.sinks.internal.Batch;
import io.tidewater.sinks.internal.commit.TableCommitter;
import io.tidewater.sinks.internal.commit.TableCommitter.Origin;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a {@link TableCommitter} in Flink. It waits out a catalog or a store that fails, since a
 * restart would cost every writer its index and cure nothing.
 */
final class BatchCommitter implements Committer<Batch> {
  private static final Logger LOG = LoggerFactory.getLogger(BatchCommitter.class);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

  private record Connected(Target.Connection connection, TableCommitter committer) {}

  private final Target target;
  private final long restoredCheckpoint;
  private @Nullable Connected connected;
  private volatile long waitingSince;

  BatchCommitter(Target target, CommitterInitContext context) {
    this.target = target;
    this.restoredCheckpoint = context.getRestoredCheckpointId().orElse(-1);
    context.metricGroup().gauge(TableSink.COMMIT_WAIT_METRIC, this::waitedMillis);
  }

  @Override
  public void commit(Collection<CommitRequest<Batch>> requests)
      throws IOException, InterruptedException {
    for (CommitRequest<Batch> request : requests) {
      waitingSince = System.currentTimeMillis();
      try {
        commitPatiently(request.getCommittable());
      } finally {
        waitingSince = 0;
      }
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

  private void commitPatiently(Batch batch) throws IOException, InterruptedException {
    Origin origin = batch.checkpoint() <= restoredCheckpoint ? Origin.RESTORED : Origin.LIVE;
    long pause = FIRST_PAUSE.toMillis();
    while (true) {
      try {
        committer().commit(batch, origin);
        return;
      } catch (TableConflictException e) {
        throw new SuppressRestartsException(e);
      } catch (RuntimeException e) {
        // A library may have swallowed the interrupt with which Flink cancels the task.
        if (waitedMillis() >= target.commitPatience().toMillis()
            || ExceptionUtils.findThrowable(e, InterruptedException.class).isPresent()) {
          throw new IOException("Could not commit to table " + target + ": " + e.getMessage(), e);
        }
        LOG.warn("Could not commit batch {} to {}; trying again", batch.id(), target, e);
        // Connecting afresh also tells a table that was dropped from a catalog that is down.
        close();
        Thread.sleep(pause);
        pause = Math.min(2 * pause, LONGEST_PAUSE.toMillis());
      }
    }
  }

  private TableCommitter committer() {
    if (connected == null) {
      Target.Connection connection = target.connect();
      connected =
          new Connected(
              connection,
              new TableCommitter(connection.tables(), target.layout(), target.limits()));
    }
    return connected.committer;
  }

  private long waitedMillis() {
    long since = waitingSince;
    return since == 0 ? 0 : System.currentTimeMillis() - since;
  }
}
