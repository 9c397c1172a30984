package io.tidewater.jobs.wiring;

import io.tidewater.streams.internal.routes.UnwiredFlow;

/**
 * A job that reads topics for one target. It can run alone, or as a route of a job with many
 * tables.
 */
public interface TableJob extends FlinkJob {
  /** Its source, and what it does with the readings. Its topics must be Kafka's. */
  UnwiredFlow unwired();
}
