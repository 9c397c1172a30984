package io.tidewater.streams.internal.routes;

import io.tidewater.operators.late.LateMarker;
import io.tidewater.operators.late.SideTopics;
import io.tidewater.sinks.SinkTasks;
import io.tidewater.streams.internal.flow.ChangeStage;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link RowFlow} does for a lone table, as the destination of a route.
 *
 * @param sinks the first takes the rows, and any other is committed after it with the same
 *     progress. A scout has none
 */
public record RouteFlow(
    @Nullable LateMarker marker, SideTopics sideTopics, ChangeStage stage, List<SinkTasks> sinks)
    implements Serializable {
  /** For a route that only writes dead letters. */
  public static RouteFlow withoutTable(SideTopics sideTopics) {
    return new RouteFlow(null, sideTopics, (reading, changes) -> {}, List.of());
  }
}
