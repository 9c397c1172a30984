package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.launch.JobHost;
import io.tidewater.jobs.launch.JobLauncher;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.many.TableLookup.Reach;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.operators.kafka.KafkaAccess;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.catalog.Catalog;

/**
 * A pipeline on a cluster, with one table, many or a view. Its file names all of its connections.
 */
sealed interface ClusterDefinition extends AutoCloseable
    permits ClusterPipeline, ClusterTables, ClusterView {
  PipelineSettings settings();

  /** The catalog, which the caller must not close. */
  Catalog catalog();

  /** Throws a {@link RefusedException} if the file names no brokers. */
  KafkaAccess kafka();

  JobLauncher launcherOn(JobHost host);

  /** Applies the file's settings to the tables that exist, and prepares the maintain job. */
  Submission prepareMaintenance(MaintainOptions options) throws InterruptedException;

  /** Whether any table's late events wait in the repair topic. */
  boolean holdsLateEvents();

  /** The only table, or each of many that exists, if it has a topic. They use this catalog. */
  List<ConnectedPipeline> tables() throws InterruptedException;

  /**
   * The tables that may record a request. Each is a table of decoded rows, since one that is
   * derived may be dropped and rebuilt.
   */
  List<String> requestTables() throws InterruptedException;

  /** The table that the option names, or else the whole pipeline. */
  ClusterDefinition narrowedBy(TableOption table, Reach reach)
      throws IOException, InterruptedException;

  /** The same, for work on one table. A file with many must have the option. */
  ClusterPipeline oneTable(TableOption table, Reach reach) throws IOException, InterruptedException;

  /**
   * The same pipeline, whose repair or replay serves only the table that the option names, if any.
   */
  ClusterDefinition serving(TableOption table) throws IOException, InterruptedException;

  /** Closes the catalog, which opens again when it is next needed. */
  @Override
  void close();

  /**
   * Asks as {@link ClusterEnvironment#prepare} does, and closes the catalog after each attempt. So
   * the next one connects afresh, and no connection stays open while this program waits for its
   * job.
   */
  default <T> T ask(ClusterEnvironment cluster, JobHost.Query<T> query)
      throws IOException, InterruptedException {
    return cluster.prepare(
        () -> {
          try (ClusterDefinition unused = this) {
            return query.ask();
          }
        });
  }
}
