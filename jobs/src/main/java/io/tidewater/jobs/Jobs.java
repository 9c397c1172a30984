package io.tidewater.jobs;

import io.tidewater.jobs.ownership.TableOwner;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.sidetopics.HeldVersions;
import io.tidewater.jobs.sidetopics.RecordParts;
import io.tidewater.jobs.sidetopics.SideErasure;
import io.tidewater.jobs.table.Redefinition;
import io.tidewater.jobs.table.ScalarColumn;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.nio.file.Path;
import java.util.List;

/**
 * A pipeline's jobs. Each method first creates or adopts the tables and side topics that it needs.
 */
public final class Jobs {

  /** The help of repair's {@code --force}. */
  public static final String FORCE_REPAIR =
      "Recompute a rollup's windows even if the events table has lost some of their events.";

  /** The help of replay's {@code --force}. */
  public static final String FORCE_REPLAY =
      "Replay even if the key is read in another way than in the last replay.";

  private Jobs() {}

  /** The job that reads the source topics. */
  public static FlinkJob live(Pipeline pipeline, RunOptions options) {
    Parts parts = partsOfOwner(pipeline, options);
    return pipeline.rollup() == null
        ? RowsJob.live(parts)
        : RollupJob.of(parts, pipeline.rollup().spec());
  }

  /** The job that reads the repair topic. */
  public static FlinkJob repair(Pipeline pipeline, RunOptions options) {
    Parts parts = partsOfOwner(pipeline, options);
    return pipeline.rollup() == null
        ? RowsJob.repair(parts)
        : RollupRepairJob.of(parts, pipeline.rollup().spec());
  }

  /** The job that reads the dead-letter topic. For a rollup, it leaves the windows to repair. */
  public static FlinkJob replay(Pipeline pipeline, RunOptions options) {
    return RowsJob.replay(partsOfOwner(pipeline, options));
  }

  /**
   * The job that looks after the tables. It needs no broker, and creates nothing: it first gives
   * the tables that exist and fit the file's settings.
   */
  public static FlinkJob maintain(Pipeline pipeline, MaintainOptions options) {
    return MaintainJob.of(pipeline, options);
  }

  /** The same rounds of upkeep, for the live job to do on the side. */
  public static Background upkeep(Pipeline pipeline, MaintainOptions options) {
    return UpkeepWork.of(pipeline, options);
  }

  /** The erasure of these subjects from the side topics. */
  static SideErasure sideErasure(
      Standing standing, ScalarColumn column, List<Object> subjects, Path scratch) {
    Pipeline pipeline = standing.pipeline();
    return new SideErasure(
        standing,
        RecordParts.of(pipeline, Formats.values(pipeline)),
        column,
        subjects,
        connected -> {
          Parts parts = Parts.direct(connected, scratch, Redefinition.REFUSED);
          return new HeldVersions(parts.formats.side(), parts.rowsSink(Stored.ERASE));
        });
  }

  /** A second pipeline is refused before it can change the table's columns. */
  private static Parts partsOfOwner(Pipeline pipeline, RunOptions options) {
    try (OpenCatalog open = Catalogs.open(pipeline.connections().catalog())) {
      TableOwner.rivalOf(pipeline, open.catalog())
          .ifPresent(owner -> owner.requireToBe(pipeline, pipeline.kafka(), options.onMissing()));
    }
    return new Parts(pipeline, options);
  }

  /** Refuses a pipeline whose records could not be decoded. */
  static void requireReady(Pipeline pipeline) {
    if (pipeline.evolution().columns() == Pipeline.ColumnOrigin.AWAITED) {
      throw new IllegalArgumentException(
          "The columns of " + pipeline + " are not known yet: see InferredColumns");
    }
    if (pipeline.rows().privacy().secret().isEmpty()
        && pipeline.rows().columns().stream().anyMatch(column -> column.options().tokenized())) {
      throw new InputException(
          "privacy.tokenize needs a secret: set the environment variable TIDEWATER_SECRET.");
    }
  }
}
