package io.tidewater.sinks;

import io.tidewater.sinks.internal.commit.BatchChain;
import io.tidewater.sinks.internal.commit.TableCommitter;
import io.tidewater.sinks.internal.connect.RetryingCommitter;
import io.tidewater.sinks.internal.connect.SinkConfig;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.write.TableWriter;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TableSink}'s writer and committer on the caller's thread, without Flink. It is as safe
 * beside other jobs as a sink in Flink is, and has no watermark. What is not committed is lost.
 */
public final class DirectSink implements AutoCloseable {
  private final SinkConfig target;
  private final RetryingCommitter commits;
  private final BatchChain chain;
  private @Nullable ChangeWriter writer;

  DirectSink(SinkConfig target) {
    this.target = target;
    this.commits = new RetryingCommitter(target);
    try (SinkConfig.Connection connection = target.connect()) {
      TableProgress.fence(connection.tables().main());
      this.chain =
          new BatchChain(
              target.layout().tableId(),
              TableProgress.of(connection.tables().main(), target.layout().job()),
              null);
    }
  }

  /** Where the job stands, as of its last commit. */
  public Progress progress() {
    return chain.progress();
  }

  /** Takes a change, whose row the caller may reuse. The first call builds the key index. */
  public void write(Change change) {
    if (writer == null) {
      try {
        writer = withPlainConflicts(() -> new ChangeWriter(target, new TableWriter.Share(0, 1), 1));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    writer.write(change);
  }

  /**
   * Commits the changes so far as one snapshot, and brings the sink's {@link History} up to date.
   * After a failure, close this and go on from the {@link #progress} of a new one.
   *
   * @throws TableConflictException if the table was rolled back, or another has the same progress
   *     name
   */
  public void commit() throws IOException {
    if (writer != null) {
      writer.flush();
      chain.add(writer.cut());
    }
    Batch batch = chain.cut(0, null);
    var unused = withPlainConflicts(() -> commits.commit(batch, TableCommitter.Origin.LIVE));
  }

  @Override
  public void close() {
    try (commits) {
      if (writer != null) {
        writer.close();
      }
    }
  }

  private interface Step<T> {
    T take() throws IOException;
  }

  private static <T> T withPlainConflicts(Step<T> step) throws IOException {
    try {
      return step.take();
    } catch (SuppressRestartsException forFlink) {
      throw forFlink.getCause() instanceof TableConflictException conflict ? conflict : forFlink;
    }
  }
}
