package io.tidewater.jobs.sidetopics;

import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.side.Seal;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.SideTopic;
import java.util.List;

/** The dead letters that belong to no table, because their text could not name one. */
public final class UnroutedRecords {
  private UnroutedRecords() {}

  /** What stands in such a record in place of the ids of its tables. */
  public static String ownerOf(String pipeline) {
    return "pipeline:" + pipeline;
  }

  /** Whether a record of the dead-letter topic is such a one of this pipeline. */
  public static boolean includes(String pipeline, SideFormat.Stored record) {
    return record.tables().contains(ownerOf(pipeline));
  }

  /** The dead-letter topic, for a scout with this entry's options. */
  public static SideTopic topicOf(Pipeline entry) {
    RecordEncodings records = RecordEncodings.of(entry, PipelineFormats.values(entry)).ofNoTable();
    SideTopicKind side = SideTopicKind.DEAD_LETTERS;
    var hidden = new PrivateScreen(records, new Seal(entry.connections()::secret), side);
    return SideTopic.ensure(entry.kafka(), entry.deadLetterTopic(), entry.source().topics())
        .forTables(List.of(ownerOf(entry.name())))
        .screenedBy(SharedErasureScreen.before(hidden, entry, records, side));
  }
}
