package io.tidewater.jobs;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import org.slf4j.LoggerFactory;

/** Keeps a change of the repair topic from stranding the events that are held in the old one. */
final class HeldEvents {
  private HeldEvents() {}

  /**
   * The topic that the live job notes as having the table's held events; empty if none can have.
   *
   * @throws TableConflictException if another still has some, unless they are to be skipped
   */
  static String topicFor(Parts parts) {
    Pipeline.Late late = parts.pipeline.late();
    Standing standing;
    try (OpenCatalog open = parts.table.openCatalog()) {
      standing = Standing.read(parts.pipeline, open.catalog()).staged();
    }
    String before = standing.live().notes().getOrDefault(Stored.HELD_IN, "");
    long backlog = before.isEmpty() ? 0 : standing.repairBacklogIn(before);
    boolean holds = late.policy() == Pipeline.Late.Policy.HOLD;
    if (before.equals(late.topic())) {
      return holds || backlog > 0 ? before : "";
    }
    if (backlog > 0 && parts.options.onMissing() != RunOptions.OnMissing.SKIP) {
      throw new TableConflictException(
          "Held events in topic %s await repair (%d), but late.topic, whose default follows name, is now %s. Set late.topic to %1$s, at least until repair has caught up. To go on without them, run with --skip-missing."
              .formatted(before, backlog, late.topic()));
    }
    if (backlog > 0) {
      LoggerFactory.getLogger(HeldEvents.class)
          .warn("Going on without the {} held events in topic {}", backlog, before);
    }
    return holds ? late.topic() : "";
  }
}
