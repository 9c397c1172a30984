package io.tidewater.jobs.health;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.side.SideTopic;
import java.util.List;
import java.util.stream.Stream;

/** The ways in which a pipeline's side topics could lose records, for a run to say at its start. */
public final class SideTopicWarnings {
  private SideTopicWarnings() {}

  /** A sentence each. */
  public static List<String> of(Pipeline pipeline) {
    return Stream.concat(
            Stream.of(pipeline.deadLetterTopic()),
            Stream.of(pipeline.late().topic()).filter(unused -> pipeline.late().usesTopic()))
        .flatMap(
            topic ->
                SideTopic.warnings(pipeline.kafka(), topic, pipeline.source().topics()).stream())
        .toList();
  }
}
