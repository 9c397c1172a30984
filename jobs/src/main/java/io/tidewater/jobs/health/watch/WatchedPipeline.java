package io.tidewater.jobs.health.watch;

import io.tidewater.jobs.pipeline.Pipeline;
import java.io.Serializable;
import java.time.Duration;

/**
 * What the watches need to know of one table's pipeline. None of it is secret.
 *
 * @param commitDelay how long the table may put off a commit while it passes over the records of
 *     others
 */
record WatchedPipeline(
    String table, String rowsTable, Pipeline.Start start, StreamGauges gauges, Duration commitDelay)
    implements Serializable {
  static WatchedPipeline of(Pipeline pipeline, Duration commitDelay) {
    return new WatchedPipeline(
        pipeline.target().table().name(),
        pipeline.target().rowsTable().name(),
        pipeline.source().start(),
        StreamGauges.of(pipeline),
        commitDelay);
  }
}
