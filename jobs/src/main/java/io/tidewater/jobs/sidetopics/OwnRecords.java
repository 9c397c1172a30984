package io.tidewater.jobs.sidetopics;

import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.operators.side.Seal;
import io.tidewater.operators.side.SideOwner;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A pipeline's records in its side topics. They are known by the UUIDs of its tables, which outlast
 * any change of names. One is enough, since a rollup or a history may get a new table beside the
 * other. Records of format version 1 name no table, and are judged by their source topic.
 *
 * @param sourceTopics those that the table has ever read
 */
public record OwnRecords(
    List<String> tables, Set<String> sourceTopics, boolean hasBackfill, Seal seal)
    implements SideOwner {

  /** As the pipeline's tables stand. */
  public static OwnRecords of(PipelineProgress progress) {
    Set<String> topics = new HashSet<>(progress.pipeline().source().topics());
    topics.addAll(progress.staged().live().topics().keySet());
    return new OwnRecords(
        Stream.of(progress.table(), progress.rowsTable())
            .filter(Objects::nonNull)
            .map(table -> table.uuid().toString())
            .distinct()
            .toList(),
        topics,
        !progress.backfill().topics().isEmpty(),
        new Seal(progress.pipeline().connections()::secret));
  }

  @Override
  public boolean owns(List<String> meantFor, String sourceTopic) {
    if (!meantFor.isEmpty()) {
      return !Collections.disjoint(tables, meantFor);
    }
    // Without a table, nothing tells which topics the pipeline has read.
    return tables.isEmpty()
        || sourceTopics.contains(sourceTopic)
        || (hasBackfill && sourceTopic.startsWith(ProgressKeys.BACKFILL_TOPIC_PREFIX));
  }
}
