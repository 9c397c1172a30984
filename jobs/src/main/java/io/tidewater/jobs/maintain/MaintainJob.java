package io.tidewater.jobs.maintain;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.MaintenanceSettings;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.catalog.Catalog;
import org.slf4j.LoggerFactory;

/**
 * The {@code maintain} job: one task that does a round of maintenance for each number of a
 * sequence, and has no state.
 */
public record MaintainJob(MaintenanceRounds rounds) implements FlinkJob {

  /** Applies the file's settings to the tables that exist and match the file. It creates none. */
  public static void prepare(Pipeline pipeline) {
    try (OpenCatalog open = Catalogs.open(pipeline.catalog())) {
      prepare(pipeline, open.catalog());
    }
  }

  /** The same, through a catalog that is open. */
  public static void prepare(Pipeline pipeline, Catalog catalog) {
    MaintenanceSettings settings = MaintenanceSettings.plan(pipeline, catalog);
    for (MaintenanceSettings.Remark obstacle : settings.obstacles()) {
      LoggerFactory.getLogger(MaintainJob.class)
          .warn("Table {} keeps its own settings: {}", obstacle.table(), obstacle.text());
    }
    settings.apply();
  }

  @Override
  public SingleOutputStreamOperator<?> addTo(StreamExecutionEnvironment environment) {
    // A long round would make them time out.
    environment.getCheckpointConfig().disableCheckpointing();
    return environment
        .fromSequence(1, rounds.effort() == Effort.THOROUGH ? 1 : Long.MAX_VALUE)
        .setParallelism(1)
        .name("Count rounds")
        .uid("rounds")
        .map(new MaintenanceFunction(rounds), Types.LONG)
        .setParallelism(1)
        .name("Maintain tables")
        .uid("upkeep");
  }

  @Override
  public void insistOn(Configuration settings) {

    settings.set(CoreOptions.DEFAULT_PARALLELISM, 1);
    settings.set(StateBackendOptions.STATE_BACKEND, "hashmap");
    // Flink's default for a job without checkpoints is never to restart it.
    if (rounds.effort() == Effort.STEADY
        && !settings.contains(RestartStrategyOptions.RESTART_STRATEGY)) {
      settings.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
    }
  }
}
