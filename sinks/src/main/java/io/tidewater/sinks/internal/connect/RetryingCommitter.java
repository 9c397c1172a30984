package io.tidewater.sinks.internal.connect;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.commit.TableCommitter;
import io.tidewater.sinks.internal.commit.TableCommitter.Origin;
import io.tidewater.sinks.internal.history.HistoryUpdater;
import io.tidewater.sinks.internal.state.Batch;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Commits a sink's batches to all its tables, and waits out a catalog that fails. */
public final class RetryingCommitter implements AutoCloseable {
  private record Connected(
      SinkConfig.Connection connection,
      TableCommitter committer,
      @Nullable LeadingTable leader,
      @Nullable HistoryUpdater history) {}

  private final SinkConfig config;
  private @Nullable Connected connected;
  private boolean hasFailed;

  public RetryingCommitter(SinkConfig config) {
    this.config = config;
  }

  /** Returns the batch, once it is in. */
  public Batch commit(Batch batch, Origin origin) throws IOException {
    return config.retrying("commit to", () -> commitOnce(batch, origin));
  }

  @Override
  public void close() {
    Connected last = connected;
    connected = null;
    if (last != null) {
      last.connection.close();
    }
  }

  private Batch commitOnce(Batch batch, Origin origin) {
    try {
      Connected tables = connected();
      if (tables.leader != null && !batch.isEmpty()) {
        tables.leader.awaitOffsetsOf(batch.progress());
      }
      tables.committer.commit(batch, hasFailed && origin == Origin.LIVE ? Origin.RETRIED : origin);
      // After an empty batch too: a job may have died between the two commits.
      if (tables.history != null) {
        tables.history.catchUp();
      }
      hasFailed = false;
      return batch;
    } catch (RuntimeException e) {
      hasFailed = true;
      if (connected != null && !(e instanceof ConflictException)) {
        connected.connection.catalog().distrust();
      }
      // Connecting afresh also tells a table that was dropped from a catalog that is down.
      close();
      throw e;
    }
  }

  private Connected connected() {
    if (connected == null) {
      SinkConfig.Connection connection = config.connect();
      try {
        connected =
            new Connected(
                connection,
                config.committerIn(connection),
                config.leaderIn(connection),
                config.historyIn(connection));
      } catch (RuntimeException e) {
        connection.close();
        throw e;
      }
    }
    return connected;
  }
}
