package io.tidewater.jobs.progress;

import io.tidewater.sinks.progress.Progress;
import io.tidewater.streams.progress.Counts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * What the live job committed between a start or restart and the next.
 *
 * @param firstCommit the oldest that has not expired
 * @param snapshotId that of its last commit
 * @param read the records that it read; for the oldest run, all records up to its end
 * @param dead those of them that were dead letters
 */
public record LiveRun(
    Instant firstCommit, Instant lastCommit, long snapshotId, long read, long dead) {
  /** The runs among the current snapshot's ancestors, newest first. */
  public static List<LiveRun> newest(PipelineProgress pipelineProgress, int limit) {
    Table table = pipelineProgress.table();
    if (table == null || table.currentSnapshot() == null) {
      return List.of();
    }
    SnapshotLineage lineage = new SnapshotLineage(table);
    List<Snapshot> all = lineage.snapshots();
    List<LiveRun> runs = new ArrayList<>();
    Progress end = lineage.liveOrNoneAt(all.size() - 1);
    while (end.batch().number() > 0 && runs.size() < limit) {
      // Other jobs' snapshots carry the batch on, so the one that committed it is the first with
      // it.
      Progress.LastBatch batch = end.batch();
      Snapshot last = all.get(lineage.firstThat(then -> then.batch().number() >= batch.number()));
      int first =
          lineage.firstThat(
              then ->
                  then.batch().number() > batch.number() || then.batch().run().equals(batch.run()));
      Progress before = lineage.liveOrNoneAt(first - 1);
      runs.add(
          new LiveRun(
              SnapshotLineage.timeOf(all.get(first)),
              SnapshotLineage.timeOf(last),
              last.snapshotId(),
              count(Counts.READ, end) - count(Counts.READ, before),
              count(Counts.DEAD, end) - count(Counts.DEAD, before)));
      end = before;
    }
    return runs;
  }

  private static long count(String name, Progress progress) {
    return progress.counts().getOrDefault(name, 0L);
  }
}
