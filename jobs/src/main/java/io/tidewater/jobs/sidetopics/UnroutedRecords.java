package io.tidewater.jobs.sidetopics;

import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.side.Seal;
import io.tidewater.operators.side.SideTopic;
import java.util.List;

/** The dead letters that belong to no table, because their text could not name one. */
public final class UnroutedRecords {
  private UnroutedRecords() {}

  /** What stands in such a record in place of the ids of its tables. */
  public static String ownerOf(String pipeline) {
    return "pipeline:" + pipeline;
  }

  /** The dead-letter topic, for a scout with this entry's options. */
  public static SideTopic topicOf(Pipeline entry) {
    RecordEncodings records = RecordEncodings.of(entry, PipelineFormats.values(entry));
    return SideTopic.ensure(entry.kafka(), entry.deadLetterTopic(), entry.source().topics())
        .forTables(List.of(ownerOf(entry.name())))
        .screenedBy(
            new PrivateScreen(
                records, new Seal(entry.connections()::secret), SideTopicKind.DEAD_LETTERS));
  }
}
