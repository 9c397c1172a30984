package io.tidewater.jobs.many;

import io.tidewater.jobs.launch.SideTopicJob;
import io.tidewater.jobs.ownership.TableOwner;
import io.tidewater.jobs.pipeline.SharedSettings;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.internal.routing.RouteDirectory;
import io.tidewater.operators.internal.routing.RoutingSettings;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.streams.internal.routes.ManyTablesFlow;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * The live, the repair or the replay job of a pipeline with many tables. Each table is a route,
 * with the source, flow and sinks that its job would have alone.
 *
 * @param isSerial whether it must run as one task, as a rollup's repair does
 */
public record ManyTablesJob(ManyTablesFlow flow, boolean isSerial) implements FlinkJob {
  private static final Duration QUICKEST_DISCOVERY = Duration.ofSeconds(1);
  private static final Duration SLOWEST_DISCOVERY = Duration.ofSeconds(10);

  /**
   * The job that reads the source topics. Only rollups are prepared now; the job prepares every
   * other table when it comes to it.
   *
   * @param topics those that the brokers have
   */
  public static ManyTablesJob live(TableSet tables, Set<String> topics, RouteOptions options)
      throws IOException, InterruptedException, UnavailableException {
    TableSet set = tables.sharingCatalog();
    List<ManyTablesFlow.Branch> branches = new ArrayList<>();
    WiredRollups rollups;
    try (OpenCatalog open = Catalogs.open(set.common().catalog())) {
      rollups =
          WiredRollups.prepare(new LiveRoutes(set, options, open.catalog()), topics, branches);
    }
    SharedSettings common = set.common();
    var source =
        sourceOf(
            common,
            new LiveDirectory(set, options, rollups),
            TableOwner.groupOf(common),
            List.of(),
            options);
    var stops = new TableStop.Notes(common.connections(), ProgressKeys.LIVE);
    return new ManyTablesJob(
        new ManyTablesFlow("Read the topics of " + common.name(), source, stops, true, branches, 0),
        false);
  }

  /** The job that reads one of the side topics, for all tables or for only one. */
  public static ManyTablesJob side(
      TableSet tables, SideTopicJob job, RouteOptions options, @Nullable String only) {
    TableSet set = tables.sharingCatalog();
    SharedSettings common = set.common();
    String topic = job.topicOf(common);
    var source =
        sourceOf(common, new SideDirectory(set, job, options, only), null, List.of(topic), options);
    var stops = new TableStop.Notes(common.connections(), job.role().label());
    return new ManyTablesJob(
        new ManyTablesFlow("Read " + topic, source, stops, false, List.of(), 0),
        job == SideTopicJob.REPAIR && set.hasAggregatedTable());
  }

  @Override
  public SingleOutputStreamOperator<?> addTo(StreamExecutionEnvironment environment) {
    return flow.addTo(environment);
  }

  @Override
  public void insistOn(Configuration settings) {
    settings.set(PipelineOptions.OPERATOR_CHAINING, true);
    // It restores nothing, so any savepoint will do: one of a lone table, or with other rollups.
    settings.set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
    if (isSerial) {
      settings.set(CoreOptions.DEFAULT_PARALLELISM, 1);
    }
  }

  private static RoutingSettings sourceOf(
      SharedSettings common,
      RouteDirectory directory,
      @Nullable String group,
      List<String> sideTopics,
      RouteOptions options) {
    Duration discovery =
        Collections.min(
            List.of(
                SLOWEST_DISCOVERY,
                Collections.max(List.of(QUICKEST_DISCOVERY, common.checkpointInterval()))));
    return new RoutingSettings(
        common.kafka(), directory, group, sideTopics, options.pauseAt() != null, discovery);
  }
}
