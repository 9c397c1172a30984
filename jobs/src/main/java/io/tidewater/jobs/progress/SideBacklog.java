package io.tidewater.jobs.progress;

import io.tidewater.operators.side.SideOwner;
import io.tidewater.streams.progress.Counts;
import java.util.LongSummaryStatistics;
import java.util.Map;

/**
 * How many of a pipeline's records in a side topic are unread, from its tables alone. Offsets tell
 * that exactly of a topic that it has to itself. In a shared one they cover the records of others
 * too, so counts decide there; but those miss what a failed attempt wrote.
 *
 * @param ends by partition, the offset after the pipeline's last record
 * @param offsets by partition, the next that the reader will read
 * @param written the records that were committed as set aside
 * @param counts the reader's
 * @param mayHaveCopies whether an erasure may have taken up offsets with copies, which are not read
 */
public record SideBacklog(
    Map<Integer, Long> ends,
    Map<Integer, Long> offsets,
    long written,
    Map<String, Long> counts,
    boolean mayHaveCopies) {

  /** Zero exactly if the reader is past all of the pipeline's records. */
  public long unread() {
    LongSummaryStatistics behind =
        ends.entrySet().stream()
            .mapToLong(end -> end.getValue() - offsets.getOrDefault(end.getKey(), 0L))
            .filter(records -> records > 0)
            .summaryStatistics();
    long ofOthers = ignored(SideOwner.OTHER_PIPELINE) + ignored("foreign");
    long read = counts.getOrDefault(Counts.READ, 0L);
    if (read > 0 && ofOthers == 0 && !mayHaveCopies) {
      return behind.getSum();
    }
    // The last record of each partition that is behind is the pipeline's own.
    return Math.max(behind.getCount(), Math.min(behind.getSum(), written - (read - ofOthers)));
  }

  private long ignored(String reason) {
    return counts.getOrDefault(Counts.IGNORED + "." + reason, 0L);
  }
}
