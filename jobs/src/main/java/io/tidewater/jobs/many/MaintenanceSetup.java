package io.tidewater.jobs.many;

import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.maintain.MaintainJob;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.maintain.MaintenanceRounds;
import io.tidewater.jobs.maintain.TableFailures;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;

/** What {@code maintain} does before its first round over a pipeline with many tables. */
public final class MaintenanceSetup {
  private MaintenanceSetup() {}

  /** Work on one table, which has its columns. */
  public interface TableStep {
    void take(ConnectedPipeline table) throws InterruptedException;
  }

  /** Takes the step for each table that exists, and returns the failures. */
  public static TableFailures forEachTable(ConnectedTables open, TableStep step)
      throws InterruptedException {
    TableFailures failures = new TableFailures();
    for (TableRoute route : failures.findTables(open.set(), open.catalog())) {
      // Without a topic it has no file of its own yet, and no rows from this pipeline.
      if (!route.topics().isEmpty()) {
        try {
          ConnectedPipeline table = open.table(route);
          table.resolveColumnsFromTable();
          step.take(table);
        } catch (RuntimeException e) {
          failures.add(route.table(), e);
        }
      }
    }
    return failures;
  }

  /**
   * Applies the file's settings to the tables that exist, and prepares the maintain job. A table
   * that fails here is logged, and keeps its own settings. Later tables get theirs from the live
   * job.
   */
  public static Submission prepareJob(ConnectedTables open, MaintainOptions options)
      throws InterruptedException {
    var unused =
        forEachTable(open, table -> MaintainJob.prepare(table.pipeline(), table.catalog()));
    return job(open.set(), options);
  }

  /** The maintain job, for tables that have their settings. */
  public static Submission job(TableSet set, MaintainOptions options) {
    return Submission.of(
        set.common(), JobRole.MAINTAIN, new MaintainJob(MaintenanceRounds.of(set, options)));
  }
}
