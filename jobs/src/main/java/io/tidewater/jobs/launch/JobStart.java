package io.tidewater.jobs.launch;

import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.savepoint.SavedState;
import io.tidewater.jobs.wiring.FlinkSettings;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.jspecify.annotations.Nullable;

/**
 * How one of a pipeline's jobs starts.
 *
 * @param state the location of a checkpoint or savepoint to restore
 * @param parallelism null for the pipeline file's, or else the host's
 */
public record JobStart(JobRole role, @Nullable String state, @Nullable Integer parallelism) {
  /** With no state and no parallelism of its own. */
  public static JobStart of(JobRole role) {
    return new JobStart(role, null, null);
  }

  /** The job's Flink options: these, then the file's, then the host's, then the defaults. */
  public Configuration settings(PipelineSettings pipeline, Configuration ofHost) {
    Configuration settings = FlinkSettings.of(pipeline, ofHost);
    settings.set(PipelineOptions.NAME, role.nameIn(settings.get(PipelineOptions.NAME)));
    if (state != null) {
      settings.set(StateRecoveryOptions.SAVEPOINT_PATH, state);
    }
    if (parallelism != null) {
      settings.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
    }
    return settings;
  }

  /**
   * Refuses the state that the job would restore, if it cannot continue from it.
   *
   * @throws TableConflictException with the options that have changed
   */
  public void requireStateToFit(ConnectedPipeline open, Configuration ofHost)
      throws InterruptedException {
    Configuration settings = settings(open.pipeline(), ofHost);
    String location = settings.get(StateRecoveryOptions.SAVEPOINT_PATH);
    if (location != null) {
      SavedState.requireToFit(location, open.pipeline(), role.label(), open.catalog(), settings);
    }
  }
}
