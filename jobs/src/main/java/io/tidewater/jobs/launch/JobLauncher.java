package io.tidewater.jobs.launch;

import io.tidewater.jobs.pipeline.RunOptions.OnHarm;

/** Takes a pipeline, with one table or with many, from its file and options to a running job. */
public interface JobLauncher {
  /**
   * Launches the job that reads the source topics.
   *
   * @param onceChecked what the caller has to do once the table and the state are known to fit
   */
  LaunchResult live(LiveOptions options, JobHost.Step onceChecked) throws Exception;

  /** Launches the job that reads the repair topic. */
  LaunchResult repair(ReadOptions reading, OnHarm onHarm) throws Exception;

  /** Launches the job that reads the dead-letter topic, and then the repair that a rollup needs. */
  LaunchResult replay(ReadOptions reading, OnHarm onHarm) throws Exception;
}
