package io.tidewater.streams.internal.routes;

import io.tidewater.operators.late.LateMarker;
import io.tidewater.operators.late.SideTopics;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.sinks.TableSink;
import io.tidewater.streams.internal.flow.ChangeStage;
import io.tidewater.streams.internal.flow.RowFlow;
import java.util.stream.Stream;

/** A job for one table, taken apart so that it can run as a route beside others. */
public record UnwiredFlow(TopicSource source, RouteFlow flow) {
  /** The flow must read and write Kafka. */
  public static UnwiredFlow of(RowFlow flow, TableSink... sinks) {
    return of(flow, flow.recorder(), sinks);
  }

  /** The same, with another stage in place of the flow's recorder. */
  public static UnwiredFlow of(RowFlow flow, ChangeStage stage, TableSink... sinks) {
    return new UnwiredFlow(
        flow.source().inKafka().orElseThrow(),
        new RouteFlow(
            (LateMarker) flow.lateSplit(),
            (SideTopics) flow.sideTopics(),
            stage,
            Stream.of(sinks).map(TableSink::tasks).toList()));
  }
}
