package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.RandomIds;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.progress.Progress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gathers the writers' parts into batches, each of which names the one before it. */
public final class BatchChain {
  private final String tableId;
  private final String run = RandomIds.next();
  private final List<BatchPart> parts = new ArrayList<>();

  /**
   * The last part of each writer in this run. In a job with many tables, not all are in each batch.
   */
  private final Map<String, Long> writers = new TreeMap<>();

  private Progress progress;

  /**
   * Starts a run.
   *
   * @param restored the progress after the last batch in Flink's state, which may not be committed
   */
  public BatchChain(String tableId, Progress inTable, @Nullable Progress restored) {
    this.tableId = tableId;
    this.progress =
        restored == null || BatchAdmission.isPast(inTable, restored) ? inTable : restored;
  }

  /** Where the job stands once every batch so far is in: the state to checkpoint. */
  public Progress progress() {
    return progress;
  }

  /** The run and number of the next batch that is not empty. */
  public Progress.LastBatch nextBatch() {
    return new Progress.LastBatch(run, progress.batch().number() + 1, Map.of());
  }

  public void add(BatchPart part) {
    parts.add(part);
  }

  /** Makes a batch of the parts since the last cut. */
  public Batch cut(long checkpoint, @Nullable Instant watermark) {
    return cut(checkpoint, watermark, System.currentTimeMillis());
  }

  /** The same, for parts that were gathered at an earlier time, in epoch milliseconds. */
  public Batch cut(long checkpoint, @Nullable Instant watermark, long gatheredAt) {
    Progress before = progress;
    progress = before.after(Batch.advanceOf(parts), watermark);
    // Even if the batch is empty: such a writer may be in no other for days, and is not over.
    parts.stream()
        .filter(BatchPart::isOfWriter)
        .forEach(part -> writers.merge(part.attempt(), part.number(), Math::max));
    if (!progress.equals(before) || parts.stream().anyMatch(BatchPart::changesRows)) {
      progress =
          progress.in(
              new Progress.LastBatch(
                  run, before.batch().number() + 1, new TreeMap<>(writers), gatheredAt));
    }
    Batch batch = new Batch(tableId, checkpoint, before.batch().id(), progress, List.copyOf(parts));
    parts.clear();
    return batch;
  }
}
