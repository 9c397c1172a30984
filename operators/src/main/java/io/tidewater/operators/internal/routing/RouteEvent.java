package io.tidewater.operators.internal.routing;

import io.tidewater.operators.internal.types.Codec;
import io.tidewater.operators.internal.types.InFlightType;
import io.tidewater.operators.source.Reading;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * An element of the source's stream. A route gets a new id each time that it starts, so nothing
 * that was under way when it stopped can be taken for part of its next run.
 */
public sealed interface RouteEvent {
  /** The type of a stream of these. They never leave the source's task. */
  TypeInformation<RouteEvent> TYPE = new InFlightType<>(RouteEvent.class, new Unsendable());

  int id();

  /** Every reader emits this before the route's first reading, all in the same checkpoint. */
  record Opened(int id, Route route) implements RouteEvent {}

  record Read(int id, Reading reading) implements RouteEvent {}

  /** The route's watermark in this reader, in Flink's terms: the last complete millisecond. */
  record Watermarked(int id, long timestamp) implements RouteEvent {}

  /**
   * Nothing that the route has read since the last barrier may be committed. It may never have
   * opened.
   */
  record Stopped(int id, String name, RouteStop stop) implements RouteEvent {}

  /** Their rows have many types, which only the route knows. */
  record Unsendable() implements Codec<RouteEvent> {
    @Override
    public void write(RouteEvent value, DataOutputView out) {
      throw unchained();
    }

    @Override
    public RouteEvent read(DataInputView in) {
      throw unchained();
    }

    private static IllegalStateException unchained() {
      return new IllegalStateException("A job with many tables needs operator chaining");
    }
  }
}
