package io.tidewater.operators.internal.routing.reader;

import io.tidewater.operators.internal.routing.Route;
import io.tidewater.operators.internal.routing.RouteEvent;
import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.operators.internal.routing.RoutingMessages;
import io.tidewater.operators.internal.routing.RoutingSettings;
import io.tidewater.operators.source.SourceEvents;
import io.tidewater.operators.source.internal.GroupOffsets;
import io.tidewater.operators.source.internal.Heartbeat;
import io.tidewater.operators.source.internal.PartitionSplit;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * One of the parallel readers of a source for many tables. It hosts every route, with its share of
 * the route's partitions. It has no state, since each route resumes from its table.
 */
public final class RoutingReader implements SourceReader<RouteEvent, PartitionSplit> {
  private static final Duration ASK_WHILE_ALIGNING = Duration.ofMillis(10);
  private static final Duration ASK_OTHERWISE = Duration.ofMillis(100);
  private static final Duration BETWEEN_LAG_CHECKS = Duration.ofSeconds(2);

  private final RoutingSettings settings;
  private final SourceReaderContext context;
  private final GroupOffsets group = new GroupOffsets();
  private final FetcherThread fetcher;
  private final ReaderGauges gauges;
  private final Map<Integer, RouteEmitter> routes = new HashMap<>();
  private final ScheduledExecutorService alarm =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("source-alarm"));

  private @Nullable ReaderOutput<RouteEvent> output;
  private RoutingMessages.@Nullable Reply reply;
  private boolean isAsking;
  private long askAgainAt = System.nanoTime();

  public RoutingReader(RoutingSettings settings, SourceReaderContext context) {
    this.settings = settings;
    this.context = context;
    this.fetcher = new FetcherThread(() -> new RouteFetcher(settings, group));
    this.gauges = new ReaderGauges(context.metricGroup(), settings.kafka());
  }

  @Override
  public void start() {
    fetcher.start();
    long interval = BETWEEN_LAG_CHECKS.toMillis();
    var unused =
        alarm.scheduleWithFixedDelay(gauges::refresh, interval, interval, TimeUnit.MILLISECONDS);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<RouteEvent> given) {
    if (output == null) {
      output = given;
      context.sendSourceEventToCoordinator(new RoutingMessages.Ready());
    }
    RoutingMessages.Reply replied = reply;
    if (replied != null) {
      reply = null;
      follow(replied);
      if (replied.isLast()) {
        return InputStatus.END_OF_INPUT;
      }
    }
    List<Delivery> deliveries = fetcher.poll();
    if (deliveries != null) {
      deliveries.forEach(this::emit);
    }
    if (!isAsking && System.nanoTime() - askAgainAt >= 0) {
      ask();
    }
    return deliveries == null ? InputStatus.NOTHING_AVAILABLE : InputStatus.MORE_AVAILABLE;
  }

  /**
   * A route is opened and closed at once, and not at the next poll. The enumerator's messages reach
   * all readers on the same side of a barrier, and so then do these events.
   */
  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof RoutingMessages.Assign assigned) {
      assign(assigned);
    } else if (event instanceof RoutingMessages.Close close) {
      stop(close.id(), close.name(), close.stop());
    } else if (event instanceof RoutingMessages.Verdict verdict) {
      RouteEmitter route = routes.get(verdict.id());
      if (route != null) {
        Objects.requireNonNull(route.decoding.scout).accept(verdict.text(), verdict.admission());
        fetcher.order(RouteFetcher::retrySoon);
      }
    } else {
      reply = (RoutingMessages.Reply) event;
      fetcher.wakeReader();
    }
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return fetcher.availability();
  }

  @Override
  public List<PartitionSplit> snapshotState(long checkpoint) {
    if (settings.group() != null) {
      group.checkpointed(
          checkpoint, routes.values().stream().flatMap(route -> route.splits().stream()).toList());
    }
    return List.of();
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    group.completed(checkpoint, new Heartbeat(Instant.now(), settings.catchesUp()));
  }

  @Override
  public void addSplits(List<PartitionSplit> splits) {}

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() throws InterruptedException {
    alarm.shutdownNow();
    try (gauges;
        fetcher) {
      routes.values().forEach(RouteEmitter::close);
    }
  }

  private void assign(RoutingMessages.Assign assigned) {
    Route opened = assigned.route();
    if (opened != null) {
      output().collect(new RouteEvent.Opened(assigned.id(), opened));
      routes.put(assigned.id(), new RouteEmitter(assigned.id(), opened, output()));
    }
    RouteEmitter route = routes.get(assigned.id());
    if (route != null) {
      List<RouteCursor> cursors = route.assign(assigned);
      gauges.watch(route);
      fetcher.order(on -> on.add(route.decoding, cursors));
    }
  }

  private void stop(int id, String name, RouteStop stop) {
    RouteEmitter route = routes.remove(id);
    if (route != null) {
      fetcher.order(on -> on.remove(id));
      gauges.forget(route);
      route.close();
    }
    output().collect(new RouteEvent.Stopped(id, name, stop));
  }

  private void emit(Delivery delivery) {
    RouteEmitter route = routes.get(delivery.id());
    if (route == null) {
      return;
    }
    if (delivery instanceof Delivery.Records records) {
      route.emit(records);
      gauges.count(records);
    } else {
      stop(delivery.id(), route.decoding.route.name(), ((Delivery.Failure) delivery).stop());
    }
  }

  private void ask() {
    Map<Integer, RoutingMessages.News> all = new HashMap<>();
    routes.forEach(
        (id, route) -> {
          RoutingMessages.News news = route.takeNews(settings.catchesUp());
          if (news != null) {
            all.put(id, news);
          }
        });
    isAsking = true;
    context.sendSourceEventToCoordinator(new RoutingMessages.Request(all));
  }

  private void follow(RoutingMessages.Reply replied) {
    boolean isAligning = false;
    for (RouteEmitter route : routes.values()) {
      SourceEvents.WatermarkReply time = replied.times().get(route.decoding.id);
      if (time != null) {
        route.follow(time);
      }
      isAligning |= route.align();
    }
    long delay = (isAligning ? ASK_WHILE_ALIGNING : ASK_OTHERWISE).toNanos();
    isAsking = false;
    askAgainAt = System.nanoTime() + delay;
    var unused = alarm.schedule(fetcher::wakeReader, delay, TimeUnit.NANOSECONDS);
  }

  private ReaderOutput<RouteEvent> output() {
    return Objects.requireNonNull(output);
  }
}
