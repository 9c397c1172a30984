package io.tidewater.sinks;

import io.tidewater.sinks.internal.commit.BatchChain;
import io.tidewater.sinks.internal.commit.TableCommitter;
import io.tidewater.sinks.internal.connect.RetryingCommitter;
import io.tidewater.sinks.internal.connect.SinkConfig;
import io.tidewater.sinks.internal.flink.StateSerializer;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.internal.state.StateFormat;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** The committer of {@link SinkTasks}. It is for one thread at a time. */
@Internal
public final class PartCommitter implements AutoCloseable {
  /** What a batch is made of. It is gathered while the last one is being committed. */
  public static final class Parts {
    private final List<BatchPart> written = new ArrayList<>();
    private final Advance.Sum advance = new Advance.Sum();

    /**
     * The batch's time, however long its commit waits for a thread. Maintenance takes a writer that
     * began earlier and has no part for a dead one, and removes its files.
     */
    private long gatheredAt = System.currentTimeMillis();

    /** Adds what a {@link PartWriter} has cut. */
    public void add(byte[] part) throws IOException {
      written.add(StateSerializer.PART.deserialize(StateFormat.VERSION, part));
      gatheredAt = System.currentTimeMillis();
    }

    /** Adds offsets, counts or notes. */
    public void add(Advance more) {
      advance.add(more);
      gatheredAt = System.currentTimeMillis();
    }

    /** Whether any row is added or removed. */
    public boolean changeRows() {
      return written.stream().anyMatch(BatchPart::changesRows);
    }

    /** Where a job would stand with these. */
    public Progress after(Progress before, @Nullable Instant watermark) {
      return before.after(Batch.advanceOf(all()), watermark);
    }

    private List<BatchPart> all() {
      return Stream.concat(written.stream(), Stream.of(BatchPart.of(advance.total()))).toList();
    }
  }

  private final RetryingCommitter commits;
  private final BatchChain chain;

  PartCommitter(SinkConfig config) throws IOException {
    Progress inTable =
        config.retrying(
            "open",
            () -> {
              try (SinkConfig.Connection connection = config.connect()) {
                return TableProgress.of(connection.tables().main(), config.layout().job());
              }
            });
    this.chain = new BatchChain(config.layout().tableId(), inTable, null);
    this.commits = new RetryingCommitter(config);
  }

  /** Where the job stands, as of its last commit. */
  public Progress progress() {
    return chain.progress();
  }

  /** The run and number of the batch that its next snapshot will have. */
  public Progress.LastBatch nextBatch() {
    return chain.nextBatch();
  }

  /**
   * Commits one snapshot, unless nothing has changed, and brings any {@link History} up to date.
   *
   * @throws TableConflictException if it never can be
   */
  public void commit(Parts parts, @Nullable Instant watermark) throws IOException {
    parts.all().forEach(chain::add);
    commits.commit(chain.cut(0, watermark, parts.gatheredAt), TableCommitter.Origin.LIVE);
  }

  @Override
  public void close() {
    commits.close();
  }
}
