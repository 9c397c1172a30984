package io.tidewater.jobs.wiring;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.status.Losses;
import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Keeps a change of the repair topic from stranding the events that are held in the old one. */
final class RepairTopicCheck {
  private RepairTopicCheck() {}

  /**
   * The topic that the live job notes as having the table's held events; empty if none can have.
   *
   * @throws TableConflictException if another still has some, unless they are to be skipped
   */
  static String topicFor(
      PreparedTables tables, RunOptions.OnMissing onMissing, Supplier<String> repairTopicId) {
    Pipeline.Late late = tables.pipeline().late();
    PipelineProgress progress = tables.progress().staged();
    String before = progress.live().notes().getOrDefault(ProgressKeys.HELD_IN, "");
    long backlog = before.isEmpty() ? 0 : progress.repairBacklogIn(before);
    boolean holds = late.policy() == Pipeline.Late.Policy.HOLD;
    if (before.equals(late.topic())) {
      if (backlog > 0 && isMadeAgain(progress, repairTopicId)) {
        recordLoss(tables, before, backlog);
      }
      return holds || backlog > 0 ? before : "";
    }
    if (backlog > 0 && onMissing != RunOptions.OnMissing.SKIP) {
      throw new TableConflictException(
          "Late events in topic %s await repair (%d), but late.topic, whose default follows name, is now %s. Set late.topic to %1$s, at least until repair has caught up. To continue without them, run with --skip-missing."
              .formatted(before, backlog, late.topic()));
    }
    if (backlog > 0) {
      LoggerFactory.getLogger(RepairTopicCheck.class)
          .warn("Continuing without the {} late events in topic {}", backlog, before);
      recordLoss(tables, before, backlog);
    }
    return holds ? late.topic() : "";
  }

  /** The next event that is held will replace what the table knows of the old topic. */
  private static boolean isMadeAgain(PipelineProgress progress, Supplier<String> repairTopicId) {
    String written =
        progress.live().notes().get(ProgressKeys.sideTopicId(progress.pipeline().late().topic()));
    return written != null && !TopicIds.continues(written, repairTopicId.get());
  }

  private static void recordLoss(PreparedTables tables, String topic, long events) {
    try (OpenCatalog open = tables.output().openCatalog()) {
      new Losses(PipelineProgress.read(tables.pipeline(), open.catalog()))
          .recordLeftIn(topic, events);
    }
  }
}
