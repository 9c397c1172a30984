package io.tidewater.streams.internal.routes;

import io.tidewater.operators.internal.routing.RouteEvent;
import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.SinkTasks;
import io.tidewater.streams.internal.routes.messages.RouteSender;
import io.tidewater.streams.internal.routes.messages.TableMessage;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Lets operators that were made for one table work on a route: a rollup's windows. They get its
 * readings with its own watermark, and their changes go to one of its sinks.
 *
 * @param id the route's place among the wired ones
 */
public record WiredRoute(
    int id, String name, List<SinkTasks> sinks, TypeInformation<Reading> readingType) {
  /** The route's readings, of which the first is an ignored one that says it has opened. */
  public DataStream<Reading> readingsIn(DataStream<RouteEvent> wired, String uid) {
    return wired.transform("Pick out " + name, readingType, new Tap(id)).uid(uid);
  }

  /** Addresses changes, and their stream's watermark, to the route's last sink. */
  public DataStream<TableMessage> toLastSink(DataStream<Change> changes, String uid) {
    return changes
        .transform("Send to " + name, TableMessage.TYPE, new Outlet(id, name, sinks))
        .uid(uid);
  }

  private static final class Tap extends AbstractStreamOperator<Reading>
      implements OneInputStreamOperator<RouteEvent, Reading> {
    private static final long serialVersionUID = 1L;

    private final int id;

    Tap(int id) {
      this.id = id;
    }

    @Override
    public void processElement(StreamRecord<RouteEvent> element) {
      RouteEvent event = element.getValue();
      if (event.id() != id) {
        return;
      }
      if (event instanceof RouteEvent.Watermarked mark) {
        output.emitWatermark(new Watermark(mark.timestamp()));
      } else {
        output.collect(
            new StreamRecord<>(
                event instanceof RouteEvent.Read read
                    ? read.reading()
                    : new Reading.Ignored("opened")));
      }
    }

    /** The job's own watermark only says that its input has ended. */
    @Override
    public void processWatermark(Watermark mark) {}
  }

  private static final class Outlet extends AbstractStreamOperator<TableMessage>
      implements OneInputStreamOperator<Change, TableMessage> {
    private static final long serialVersionUID = 1L;

    private final int id;
    private final String name;
    private final List<SinkTasks> sinks;
    private transient @Nullable RouteSender sender;
    private long watermark = Long.MIN_VALUE;
    private transient boolean isFinished;

    Outlet(int id, String name, List<SinkTasks> sinks) {
      this.id = id;
      this.name = name;
      this.sinks = sinks;
    }

    @Override
    public void processElement(StreamRecord<Change> element) throws IOException {
      sender().send(element.getValue());
    }

    @Override
    public void processWatermark(Watermark mark) throws IOException {
      var unused = sender();
      watermark = mark.getTimestamp();
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) {
      if (sender != null && !isFinished) {
        sender.beforeBarrier(watermark, sinks.size() - 1);
      }
    }

    @Override
    public void finish() {
      prepareSnapshotPreBarrier(0);
      isFinished = true;
    }

    /** Only once something comes, which shows that the route has opened. */
    private RouteSender sender() throws IOException {
      if (sender == null) {
        sender =
            new RouteSender(
                id,
                name,
                sinks,
                sinks.size() - 1,
                RouteSender.Task.of(getRuntimeContext().getTaskInfo(), output));
      }
      return sender;
    }
  }
}
