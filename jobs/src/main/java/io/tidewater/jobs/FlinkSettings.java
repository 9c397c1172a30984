package io.tidewater.jobs;

import io.tidewater.jobs.pipeline.Pipeline;
import java.time.Duration;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateBackendOptions;

/** The Flink options that a pipeline runs with. */
public final class FlinkSettings {

  /** Savepoints fix this, so it must not follow the parallelism. It has many divisors. */
  public static final int MAX_PARALLELISM = 720;

  private FlinkSettings() {}

  /** Tidewater's defaults, then the given ones, then what the pipeline file says. */
  public static Configuration of(Pipeline pipeline, Configuration defaults) {
    Configuration settings = new Configuration();

    settings.set(PipelineOptions.MAX_PARALLELISM, MAX_PARALLELISM);
    settings.set(PipelineOptions.OBJECT_REUSE, true);
    settings.set(PipelineOptions.GENERIC_TYPES, false);
    settings.set(PipelineOptions.AUTO_GENERATE_UIDS, false);
    settings.set(StateBackendOptions.STATE_BACKEND, "rocksdb");
    settings.set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true);

    settings.set(
        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    if (pipeline.rollup() != null) {
      // Rebuilding or recomputing windows from the events table holds a barrier up.
      settings.set(CheckpointingOptions.CHECKPOINTING_TIMEOUT, Duration.ofHours(2));
    }
    settings.addAll(defaults);
    settings.set(PipelineOptions.NAME, pipeline.name());
    settings.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, pipeline.checkpointInterval());
    settings.addAll(Configuration.fromMap(pipeline.flink()));
    return settings;
  }
}
