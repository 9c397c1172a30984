package io.tidewater.jobs.wiring;

import io.tidewater.jobs.ownership.TableOwner;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.operators.late.LateRule;
import io.tidewater.operators.late.LateSplit;
import io.tidewater.streams.internal.flow.ProgressRecorder;
import io.tidewater.streams.internal.flow.ReadingSource;
import io.tidewater.streams.internal.flow.ResumePoints;
import io.tidewater.streams.internal.flow.RowFlow;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Makes the {@link RowFlow} of a pipeline's live job. */
public final class LiveFlow {
  private LiveFlow() {}

  /** For a live job whose rows are late when they are behind the watermark. */
  public static RowFlow of(PreparedTables tables, JobTopics topics) {
    boolean holds = tables.pipeline().late().policy() == Pipeline.Late.Policy.HOLD;
    return of(
        tables,
        topics,
        topics.source(ResumePoints.of(tables.rows().inCatalog(), ProgressKeys.LIVE), null),
        LateRule.BEHIND_WATERMARK,
        holds ? ProgressRecorder.Late.HELD : ProgressRecorder.Late.APPLIED);
  }

  /** For a live job with its own idea of what is late, and of what becomes of such a row. */
  public static RowFlow of(
      PreparedTables tables,
      JobTopics topics,
      ReadingSource source,
      LateRule rule,
      ProgressRecorder.Late late) {
    Pipeline pipeline = tables.pipeline();
    Map<String, String> notes = new HashMap<>(TableOwner.notesOf(pipeline));
    notes.put(ProgressKeys.HELD_IN, topics.lateEventsTopic());
    notes.putAll(tables.rowAddress().notes());
    return new RowFlow(
        tables.label(ProgressKeys.LIVE).after(source),
        new LateSplit(rule),
        topics.copyingTo(
            pipeline.late().usesTopic()
                ? Set.of(SideTopicKind.values())
                : Set.of(SideTopicKind.DEAD_LETTERS),
            ""),
        ProgressRecorder.live(late).noting(notes));
  }
}
