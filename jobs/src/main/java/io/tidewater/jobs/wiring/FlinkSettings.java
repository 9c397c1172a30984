package io.tidewater.jobs.wiring;

import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.ViewPipeline;
import java.time.Duration;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateBackendOptions;

/** The Flink options that a pipeline runs with. */
public final class FlinkSettings {

  /** Savepoints fix this, so it must not follow the parallelism. It has many divisors. */
  public static final int MAX_PARALLELISM = 720;

  private static final ConfigOption<Boolean> BLOOM_FILTERS =
      ConfigOptions.key("state.backend.rocksdb.use-bloom-filter").booleanType().noDefaultValue();

  private static final ConfigOption<Boolean> PARTITIONED_FILTERS =
      ConfigOptions.key("state.backend.rocksdb.memory.partitioned-index-filters")
          .booleanType()
          .noDefaultValue();

  private static final ConfigOption<String> FIRST_LEVEL_SIZE =
      ConfigOptions.key("state.backend.rocksdb.compaction.level.max-size-level-base")
          .stringType()
          .noDefaultValue();

  private static final ConfigOption<Boolean> DYNAMIC_LEVELS =
      ConfigOptions.key("state.backend.rocksdb.compaction.level.use-dynamic-size")
          .booleanType()
          .noDefaultValue();

  private FlinkSettings() {}

  /** The pipeline file's {@code flink} block, then the given options, then Tidewater's defaults. */
  public static Configuration of(PipelineSettings pipeline, Configuration given) {
    Configuration settings = new Configuration(given);
    settings.set(PipelineOptions.NAME, pipeline.name());
    settings.addAll(Configuration.fromMap(pipeline.flink()));
    byDefault(settings, PipelineOptions.MAX_PARALLELISM, MAX_PARALLELISM);
    byDefault(settings, PipelineOptions.OBJECT_REUSE, true);
    byDefault(settings, PipelineOptions.GENERIC_TYPES, false);
    byDefault(settings, PipelineOptions.AUTO_GENERATE_UIDS, false);
    byDefault(settings, StateBackendOptions.STATE_BACKEND, "rocksdb");
    byDefault(settings, CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true);
    byDefault(settings, CheckpointingOptions.CHECKPOINTING_INTERVAL, pipeline.checkpointInterval());
    byDefault(
        settings,
        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    if (pipeline instanceof ViewPipeline) {
      // A rebuild is one checkpoint.
      byDefault(settings, CheckpointingOptions.CHECKPOINTING_TIMEOUT, Duration.ofDays(7));
      // Joins and aggregates look up many keys that are not there.
      byDefault(settings, BLOOM_FILTERS, true);
      // A large file's whole filter does not stay cached, and each look-up would read it again.
      byDefault(settings, PARTITIONED_FILTERS, true);
      // Scattered changes rewrite all of the first level every few checkpoints, so it must be
      // small.
      byDefault(settings, FIRST_LEVEL_SIZE, "8mb");
      byDefault(settings, DYNAMIC_LEVELS, true);
    } else if (pipeline.hasDerivedTable()) {
      // Working out windows or intervals from the other table holds a barrier up.
      byDefault(settings, CheckpointingOptions.CHECKPOINTING_TIMEOUT, Duration.ofHours(2));
    }
    return settings;
  }

  /** An option also counts as set under one of its older names. */
  private static <T> void byDefault(Configuration settings, ConfigOption<T> option, T value) {
    if (!settings.contains(option)) {
      settings.set(option, value);
    }
  }
}
