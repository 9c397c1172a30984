package io.tidewater.sinks;

import io.tidewater.sinks.internal.commit.BatchChain;
import io.tidewater.sinks.internal.commit.TableCommitter;
import io.tidewater.sinks.internal.connect.RetryingCommitter;
import io.tidewater.sinks.internal.connect.SinkConfig;
import io.tidewater.sinks.internal.write.TableWriter;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TableSink}'s writer and committer on the caller's thread, without Flink. It is as safe
 * beside other jobs as a sink in Flink is. What is not committed is lost.
 */
public final class DirectSink implements AutoCloseable {
  private final SinkConfig config;
  private final @Nullable Rejections rejections;
  private final RetryingCommitter commits;
  private final BatchChain chain;
  private @Nullable ChangeWriter writer;

  DirectSink(SinkConfig config, @Nullable Rejections rejections) {
    this.config = config;
    this.rejections = rejections;
    this.commits = new RetryingCommitter(config);
    try (SinkConfig.Connection connection = config.connect()) {
      TableProgress.fence(connection.tables().main());
      this.chain =
          new BatchChain(
              config.layout().tableId(),
              TableProgress.of(connection.tables().main(), config.layout().job()),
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
        writer =
            new ChangeWriter(
                config, rejections, new TableWriter.Share(0, 1), config.limits().sharedBy(1));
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
    commit(null);
  }

  /** The same, and raises the table's watermark: the changes before that instant are all in. */
  public void commit(@Nullable Instant watermark) throws IOException {
    if (writer != null) {
      writer.flush();
      chain.add(writer.cut());
    }
    commits.commit(chain.cut(0, watermark), TableCommitter.Origin.LIVE);
  }

  @Override
  public void close() {
    try (commits) {
      if (writer != null) {
        writer.close();
      }
    }
  }
}
