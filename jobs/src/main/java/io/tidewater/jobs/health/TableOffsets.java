package io.tidewater.jobs.health;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.progress.Progress;
import java.util.List;

/**
 * Where a table stands in its topics.
 *
 * @param start where it begins in a topic that it has not read yet
 */
public record TableOffsets(List<String> topics, Pipeline.Start start, Progress live) {
  public static TableOffsets of(Pipeline pipeline, Progress live) {
    return new TableOffsets(pipeline.source().topics(), pipeline.source().start(), live);
  }
}
