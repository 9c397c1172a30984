package io.tidewater.operators.internal.routing.source;

import io.tidewater.operators.internal.routing.RouteEvent;
import io.tidewater.operators.internal.routing.RoutingSettings;
import io.tidewater.operators.internal.routing.enumerator.RoutingEnumerator;
import io.tidewater.operators.internal.routing.reader.RoutingReader;
import io.tidewater.operators.source.internal.PartitionSplit;
import io.tidewater.operators.source.internal.SplitFormat;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SourceTransformation;

/**
 * Reads Kafka for many tables at once. Each has a {@link
 * io.tidewater.operators.internal.routing.Route} with its own offsets and watermark, which can
 * start, stop and catch up while the others run. A record is fetched once for all routes that are
 * level.
 */
public record RoutingSource(RoutingSettings settings)
    implements Source<RouteEvent, PartitionSplit, List<PartitionSplit>> {
  /** The key under which another operator's coordinator finds this source's. */
  public static final String COORDINATOR = "tidewater-routes";

  /** Adds it to a job, under a name for Flink's UI. */
  public DataStream<RouteEvent> addTo(
      StreamExecutionEnvironment environment, String name, String uid) {
    var events =
        environment
            .fromSource(this, WatermarkStrategy.noWatermarks(), name, RouteEvent.TYPE)
            .uid(uid);
    ((SourceTransformation<?, ?, ?>) events.getTransformation())
        .setCoordinatorListeningID(COORDINATOR);
    return events;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<RouteEvent, PartitionSplit> createReader(SourceReaderContext context) {
    return new RoutingReader(settings, context);
  }

  @Override
  public SplitEnumerator<PartitionSplit, List<PartitionSplit>> createEnumerator(
      SplitEnumeratorContext<PartitionSplit> context) {
    return new RoutingEnumerator(settings, context);
  }

  @Override
  public SplitEnumerator<PartitionSplit, List<PartitionSplit>> restoreEnumerator(
      SplitEnumeratorContext<PartitionSplit> context, List<PartitionSplit> none) {
    return createEnumerator(context);
  }

  @Override
  public SimpleVersionedSerializer<PartitionSplit> getSplitSerializer() {
    return new SplitFormat.One();
  }

  @Override
  public SimpleVersionedSerializer<List<PartitionSplit>> getEnumeratorCheckpointSerializer() {
    return new SplitFormat.Many();
  }
}
