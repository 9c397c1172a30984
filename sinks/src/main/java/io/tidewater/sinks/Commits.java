package io.tidewater.sinks;

import io.tidewater.sinks.internal.Batch;
import io.tidewater.sinks.internal.commit.TableCommitter;
import io.tidewater.sinks.internal.commit.TableCommitter.Origin;
import io.tidewater.sinks.internal.history.HistoryKeeper;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Commits a sink's batches to all its tables, and waits out a catalog that fails. */
final class Commits implements AutoCloseable {
  private record Connected(
      Target.Connection connection,
      TableCommitter committer,
      @Nullable Leader leader,
      @Nullable HistoryKeeper history) {}

  private final Target target;
  private @Nullable Connected connected;
  private boolean hasFailed;

  Commits(Target target) {
    this.target = target;
  }

  /** Returns the batch, once it is in. */
  Batch commit(Batch batch, Origin origin) throws IOException {
    return Patience.retry(target, "commit to", () -> commitOnce(batch, origin));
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
                target.committerIn(connection),
                target.leaderIn(connection),
                target.historyIn(connection));
      } catch (RuntimeException e) {
        connection.close();
        throw e;
      }
    }
    return connected;
  }
}
