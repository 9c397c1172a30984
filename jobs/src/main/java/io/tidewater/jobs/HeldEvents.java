package io.tidewater.jobs;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;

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
      standing = Standing.read(parts.pipeline, open.catalog());
    }
    String before = standing.live().notes().getOrDefault(Stored.HELD_IN, "");
    if (before.equals(late.topic())) {
      return before;
    }
    long backlog = before.isEmpty() ? 0 : standing.repairBacklogIn(before);
    if (backlog > 0 && parts.options.onMissing() != RunOptions.OnMissing.SKIP) {
      throw new TableConflictException(
          "Held events in topic %s await repair (%d), but late.topic, whose default follows name, is now %s. Set late.topic to %1$s, at least until repair has caught up. To go on without them, run with --skip-missing."
              .formatted(before, backlog, late.topic()));
    }
    return late.policy() == Pipeline.Late.Policy.HOLD ? late.topic() : "";
  }
}
