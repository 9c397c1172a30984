package io.tidewater.operators.internal.routing;

import io.tidewater.operators.source.DeadLetterTally;
import io.tidewater.operators.source.SourceEvents;
import io.tidewater.operators.source.TopicOffsets;
import io.tidewater.operators.source.internal.PartitionSplit;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;
import org.jspecify.annotations.Nullable;

/** The messages to and from the enumerator of a source for many tables. */
public final class RoutingMessages {
  /** From a reader that can emit. */
  public record Ready() implements SourceEvent {}

  /**
   * To each reader: its share of a route's partitions.
   *
   * @param route null if the route is open, and these partitions are new
   * @param others the lowest watermark of the other readers' partitions. With it, the first records
   *     are judged like any later ones
   */
  public record Assign(
      int id,
      @Nullable Route route,
      List<PartitionSplit> splits,
      Map<String, TopicOffsets> starts,
      long watermark,
      long others,
      String foremost)
      implements SourceEvent {}

  /** To each reader: the route is to stop. */
  public record Close(int id, String name, RouteStop stop) implements SourceEvent {}

  /** From the committer: no more of the route will be committed, so it may be started again. */
  public record Ended(int id, RouteStop stop) implements SourceEvent {}

  /** To each reader: what becomes of a text that a scout has found. */
  public record Verdict(int id, String text, RouteDirectory.Admission admission)
      implements SourceEvent {}

  /**
   * What one route has done in a reader since its last request.
   *
   * @param tallies its dead letters, in their order
   * @param texts those that a scout waits for a verdict on
   */
  public record News(
      SourceEvents.WatermarkRequest time, List<DeadLetterTally> tallies, Set<String> texts)
      implements Serializable {}

  /** From a reader, many times a second. It leaves out the routes that have no news. */
  public record Request(Map<Integer, News> news) implements SourceEvent {}

  /**
   * The reply, with the routes whose time has changed.
   *
   * @param isLast whether the reader is to end
   */
  public record Reply(Map<Integer, SourceEvents.WatermarkReply> times, boolean isLast)
      implements SourceEvent {}

  private RoutingMessages() {}
}
