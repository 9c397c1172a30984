package io.tidewater.operators.source;

import io.tidewater.operators.source.internal.PartitionSplit;
import io.tidewater.operators.source.internal.PartitionState;
import io.tidewater.operators.source.internal.ReaderWatermark;
import io.tidewater.watermarks.Disorder;
import io.tidewater.watermarks.TimeSummary;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;
import org.jspecify.annotations.Nullable;

/**
 * The messages between the readers and the enumerator. The enumerator sends the watermark only in
 * reply to a request, because a message to a reader that has just stopped would fail the job.
 */
@Internal
public final class SourceEvents {

  /** From a reader that has started: the splits that Flink's state gave it, if any. */
  record Restored(List<PartitionSplit> splits) implements SourceEvent {}

  /** To a reader, just ahead of so many splits. See {@link WatermarkReply} for {@code foremost}. */
  record Assigned(Map<String, TopicOffsets> starts, int splits, long watermark, String foremost)
      implements SourceEvent {}

  /**
   * From a reader: the splits that have moved, and how out of order their events were, since its
   * last request.
   *
   * @param isAtRest whether each of its partitions is at its limit or at the gate
   */
  public record WatermarkRequest(
      List<PartitionSplit> moved,
      Set<String> withEvents,
      @Nullable Disorder disorder,
      DeadLetterTally tally,
      boolean isAtRest)
      implements SourceEvent {
    /** Takes what has happened in a reader's partitions since its last request. */
    public static WatermarkRequest take(
        List<PartitionState> partitions,
        ReaderWatermark time,
        DeadLetterTally tally,
        boolean isAtRest) {
      List<PartitionSplit> moved = new ArrayList<>();
      Set<String> withEvents = new HashSet<>();
      for (PartitionState partition : partitions) {
        if (partition.moved) {
          if (partition.hadEvent) {
            withEvents.add(partition.start.splitId());
          }
          partition.moved = false;
          partition.hadEvent = false;
          moved.add(partition.toSplit(time.emitted()));
        }
      }
      return new WatermarkRequest(moved, withEvents, time.takeDisorder(), tally, isAtRest);
    }
  }

  /**
   * The enumerator's reply.
   *
   * @param others the lowest watermark of the other readers' partitions
   * @param readLimit a partition whose highest event time is past this should wait
   * @param summary for the reader to pass on, if there is news
   * @param isFinal whether all partitions are at their limits, so that nothing will change any more
   * @param foremost the greatest of the partitions' memories
   */
  public record WatermarkReply(
      long watermark,
      long others,
      long readLimit,
      @Nullable TimeSummary summary,
      boolean isFinal,
      String foremost)
      implements SourceEvent {}

  private SourceEvents() {}
}
