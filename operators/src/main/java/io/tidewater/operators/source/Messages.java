package io.tidewater.operators.source;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;

/** What the readers and the enumerator tell each other. */
final class Messages {

  /** From a reader that has started: the splits that Flink's state gave it, if any. */
  record Restored(List<PartitionSplit> splits) implements SourceEvent {}

  /**
   * To a reader, just ahead of the splits that it names.
   *
   * @param watermark the one that the output had reached when the job started
   */
  record Assigned(Map<String, TopicOffsets> starts, Set<String> splitIds, long watermark)
      implements SourceEvent {}

  private Messages() {}
}
