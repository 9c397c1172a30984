package io.tidewater.jobs.launch;

import io.tidewater.jobs.background.BackgroundWork;
import io.tidewater.jobs.kinds.KindJobs;
import io.tidewater.jobs.maintain.MaintainJob;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.maintain.MaintenanceRounds;
import io.tidewater.jobs.ownership.TableOwner;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.repair.RepairJob;
import io.tidewater.jobs.replay.ReplayJob;
import io.tidewater.jobs.table.Redefinition;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.jobs.wiring.KafkaJobTopics;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.jobs.wiring.TableJob;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;

/**
 * A pipeline's jobs. Each method first creates or adopts the tables and side topics that it needs.
 */
public final class Jobs {

  /** The help of repair's {@code --force}. */
  public static final String FORCE_REPAIR =
      "Recompute a rollup's windows even if the events table has lost some of their events.";

  /** The help of replay's {@code --force}. */
  public static final String FORCE_REPLAY =
      "Replay even if the key is read differently than in the last replay.";

  private Jobs() {}

  /** The job that reads the source topics. */
  public static TableJob live(Pipeline pipeline, RunOptions options) {
    PreparedTables tables = prepare(pipeline, options);
    return KindJobs.live(tables, new KafkaJobTopics(tables, options), options.openWindows());
  }

  /** The job that reads the repair topic. */
  public static TableJob repair(Pipeline pipeline, RunOptions options) {
    PreparedTables tables = prepare(pipeline, options);
    return RepairJob.of(tables, new KafkaJobTopics(tables, options), options.onHarm());
  }

  /** The job that reads the dead-letter topic. For a rollup, it leaves the windows to repair. */
  public static TableJob replay(Pipeline pipeline, RunOptions options) {
    PreparedTables tables = prepare(pipeline, options);
    return ReplayJob.of(tables, new KafkaJobTopics(tables, options), options.onHarm());
  }

  /**
   * The job that looks after the tables. It needs no broker, and creates nothing: it first applies
   * the file's settings to the tables that exist and match the file.
   */
  public static FlinkJob maintain(Pipeline pipeline, MaintainOptions options) {
    MaintainJob.prepare(pipeline);
    return new MaintainJob(MaintenanceRounds.of(pipeline, options));
  }

  /** The same rounds of maintenance, for the live job to do on the side. */
  public static BackgroundWork upkeep(Pipeline pipeline, MaintainOptions options) {
    return MaintenanceRounds.of(pipeline, options);
  }

  /** A second pipeline is refused before it can change the table's columns. */
  private static PreparedTables prepare(Pipeline pipeline, RunOptions options) {
    try (OpenCatalog open = Catalogs.open(pipeline.connections().catalog())) {
      TableOwner.rivalOf(pipeline, open.catalog())
          .ifPresent(owner -> owner.requireToBe(pipeline, pipeline.kafka(), options.onMissing()));
    }
    return PreparedTables.prepare(pipeline, Redefinition.REFUSED, options.indexDirectory());
  }
}
