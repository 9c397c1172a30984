package io.tidewater.streams.internal.routes;

import io.tidewater.operators.internal.routing.RouteEvent;
import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.late.LateMarker;
import io.tidewater.operators.late.SideTopicCopier;
import io.tidewater.operators.side.SideProducers;
import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Change;
import io.tidewater.streams.internal.routes.messages.RouteFailures;
import io.tidewater.streams.internal.routes.messages.RouteSender;
import io.tidewater.streams.internal.routes.messages.TableMessage;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Does for each route what the operators of a {@code RowFlow} do for a lone table: it marks late
 * events, copies to the side topics and records progress. A failure stops that route alone.
 */
final class RouteFlowOperator extends AbstractStreamOperator<TableMessage>
    implements OneInputStreamOperator<RouteEvent, TableMessage> {
  /** The events of the wired routes, with the verdicts on their lateness. */
  static final OutputTag<RouteEvent> WIRED = new OutputTag<>("wired routes", RouteEvent.TYPE);

  private static final long serialVersionUID = 1L;

  private final KafkaAccess kafka;
  private final int wiredRoutes;
  private transient Map<Integer, Flow> flows = new HashMap<>();

  /** By name, the routes that have stopped here, and that the reader has yet to hear of. */
  private transient Map<String, RouteStop> stillRead = new HashMap<>();

  private transient @Nullable SideProducers producers;
  private transient RouteSender.@Nullable Task task;
  private transient @Nullable Flow latest;
  private transient boolean isFinished;

  RouteFlowOperator(KafkaAccess kafka, int wiredRoutes) {
    this.kafka = kafka;
    this.wiredRoutes = wiredRoutes;
  }

  @Override
  public void open() {
    flows = new HashMap<>();
    stillRead = new HashMap<>();
    producers = new SideProducers(kafka);
    task = RouteSender.Task.of(getRuntimeContext().getTaskInfo(), output);
  }

  @Override
  public void processElement(StreamRecord<RouteEvent> element) throws IOException {
    RouteEvent event = element.getValue();
    if (event instanceof RouteEvent.Opened opened) {
      open(opened);
    } else if (event instanceof RouteEvent.Stopped stopped) {
      stop(stopped.id(), stopped.name(), stopped.stop());
      stillRead.remove(stopped.name());
    } else {
      Flow flow = latest != null && latest.id == event.id() ? latest : flows.get(event.id());
      latest = flow;
      if (flow != null) {
        take(flow, event);
      }
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    if (!isFinished) {
      endCheckpoint();
    }
  }

  @Override
  public void finish() {
    isFinished = true;
    endCheckpoint();
  }

  @Override
  public void close() throws Exception {
    try (SideProducers unused = producers) {
      super.close();
    }
  }

  private void open(RouteEvent.Opened opened) throws IOException {
    RouteStop ofScout = stillRead.get(opened.route().scout());
    if (ofScout != null) {
      stop(opened.id(), opened.route().name(), ofScout);
    } else {
      flows.put(opened.id(), new Flow(opened));
      passOnIfWired(opened);
    }
  }

  private void take(Flow flow, RouteEvent event) {
    try {
      if (event instanceof RouteEvent.Read read) {
        flow.take(read.reading());
      } else {
        flow.watermark = ((RouteEvent.Watermarked) event).timestamp();
        passOnIfWired(event);
      }
    } catch (IOException | RuntimeException e) {
      stop(flow.id, flow.name, RouteFailures.stopOf(flow.name, e));
    }
  }

  private void endCheckpoint() {
    for (Flow flow : List.copyOf(flows.values())) {
      try {
        flow.beforeBarrier();
      } catch (IOException | RuntimeException e) {
        stop(flow.id, flow.name, RouteFailures.stopOf(flow.name, e));
      }
    }
  }

  private void stop(int id, String name, RouteStop stop) {
    Flow flow = flows.remove(id);
    latest = null;
    if (flow != null) {
      flow.copier.close();
    }
    stillRead.put(name, stop);
    Objects.requireNonNull(task).stop(id, name, stop);
    // A scout resumes from its tables' offsets, which must not pass a dead letter that it has lost.
    for (Flow other : List.copyOf(flows.values())) {
      if (name.equals(other.scout)) {
        stop(other.id, other.name, stop);
      }
    }
  }

  private void passOnIfWired(RouteEvent event) {
    if (event.id() < wiredRoutes) {
      output.collect(WIRED, new StreamRecord<>(event));
    }
  }

  private final class Flow {
    final int id;
    final String name;
    final @Nullable String scout;
    final SideTopicCopier copier;
    long watermark = Long.MIN_VALUE;

    private final RouteFlow flow;
    private final @Nullable RouteSender sender;
    private final Consumer<Change> changes;
    private final Consumer<Reading> readings = this::record;

    Flow(RouteEvent.Opened opened) throws IOException {
      this.id = opened.id();
      this.name = opened.route().name();
      this.scout = opened.route().scout();
      this.flow = (RouteFlow) opened.route().destination();
      this.copier = flow.sideTopics().copierWith(Objects.requireNonNull(producers));
      RouteSender toWriters =
          flow.sinks().isEmpty()
              ? null
              : new RouteSender(id, name, flow.sinks(), 0, Objects.requireNonNull(task));
      if (toWriters == null) {
        Objects.requireNonNull(task).open(id, name, List.of());
      }
      this.sender = toWriters;
      this.changes = toWriters == null ? change -> {} : toWriters::send;
    }

    void take(Reading reading) throws IOException {
      LateMarker marker = flow.marker();
      record(copier.copy(marker == null ? reading : marker.mark(reading, watermark), readings));
    }

    void beforeBarrier() throws IOException {
      copier.flush(readings);
      flow.stage().beforeBarrier(changes);
      if (sender != null) {
        sender.beforeBarrier(watermark, flow.sinks().size() - 1);
      }
    }

    private void record(Reading reading) {
      flow.stage().pass(reading, changes);
      if (id < wiredRoutes) {
        passOnIfWired(new RouteEvent.Read(id, reading));
      }
    }
  }
}
