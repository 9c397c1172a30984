package io.tidewater.jobs.launch;

/** How a launch ended that did not fail. */
public enum LaunchResult {
  /** The job has read what Kafka had at the start, or there was nothing to read. */
  CAUGHT_UP,
  /** It was stopped, before or after it started. */
  STOPPED,
  /** A cluster has the job, and knows how it fares. */
  SUBMITTED
}
