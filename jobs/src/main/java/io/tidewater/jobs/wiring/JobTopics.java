package io.tidewater.jobs.wiring;

import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.operators.source.Drain;
import io.tidewater.operators.source.Reading;
import io.tidewater.operators.source.ResumePoint;
import io.tidewater.operators.source.SideTopicScan;
import io.tidewater.sinks.Rejections;
import io.tidewater.sinks.SourceRule;
import io.tidewater.streams.internal.flow.ReadingSource;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * The topics that a job reads and writes. Jobs are given these, so that they run on any source;
 * {@link KafkaJobTopics} has the real ones.
 */
public interface JobTopics {
  /**
   * The pipeline's source topics.
   *
   * @param drain how far to move the watermark once the source has paused; null to leave it
   */
  ReadingSource source(ResumePoint.Lookup resume, @Nullable Drain drain);

  /** The pipeline's records in one of its side topics. */
  ReadingSource sideSource(SideTopicKind side, ResumePoint.Lookup resume);

  /**
   * An operator that copies dead letters or late events to these side topics, and passes all
   * readings on.
   *
   * @param reasonToRecompute what the repair topic says of an event that is not late, but whose
   *     windows must be recomputed
   */
  OneInputStreamOperator<Reading, Reading> copyingTo(
      Set<SideTopicKind> sides, String reasonToRecompute);

  /** Where this job's sink sets aside a partial change that it cannot complete. */
  Rejections rejections(String job);

  /** What keeps one topic's records from nulling another's columns; empty if none could. */
  default Optional<SourceRule> fieldsRule() {
    return Optional.empty();
  }

  /** The repair topic, for reading parts of it again. */
  SideTopicScan repairTopic();

  /**
   * The name of the topic that has the table's late events; empty if it can have none.
   *
   * @throws TableConflictException if events would be left behind in a former repair topic
   */
  String lateEventsTopic();
}
