package io.tidewater.streams.internal.routes.commit;

import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.sinks.SinkTasks;
import io.tidewater.streams.internal.routes.messages.RouteFailures;
import io.tidewater.streams.internal.routes.messages.TableMessage;
import io.tidewater.streams.progress.Cut;
import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits each table's batch at a barrier, on several threads. It need not wait for the checkpoint
 * to complete, because no state is restored from it: a table's offsets go with its rows.
 *
 * <p>A table that fails is stopped, and one that is slow misses checkpoints. Neither holds up the
 * others. Its methods are for the task's thread.
 */
public final class ManyCommits implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ManyCommits.class);
  private static final int THREADS = 16;
  private static final int MAX_THREADS = 256;
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration TO_GIVE_UP = Duration.ofSeconds(15);

  /**
   * What the committer needs of its task.
   *
   * @param later runs something on the task's thread
   * @param onEnded is told, on that thread, that no more of a route will be committed
   */
  public record Host(
      MetricGroup metrics,
      ClassLoader classes,
      Executor later,
      BiConsumer<Integer, RouteStop> onEnded) {}

  private final Host host;
  private final StopLog log;
  private final @Nullable CutMarker cuts;
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(),
          new ExecutorThreadFactory("table-committer"));
  private final Map<Integer, RouteCommits> routes = new LinkedHashMap<>();
  private final BitSet ended = new BitSet();
  private final Map<String, RouteStop> stops = new TreeMap<>();
  private final Map<String, TableGauges> gauges = new HashMap<>();
  private final Map<Integer, RouteCommits> closing = new ConcurrentHashMap<>();
  private final Set<CompletableFuture<Void>> endings = new HashSet<>();

  /** The job that reads the source topics marks its cuts. */
  public ManyCommits(Host host, StopLog log, boolean marksCuts) {
    threads.setMaximumPoolSize(MAX_THREADS);
    this.host = host;
    this.log = log;
    this.cuts = marksCuts ? new CutMarker() : null;
  }

  public void take(TableMessage message) throws IOException {
    RouteCommits route = routes.get(message.id());
    if (message instanceof TableMessage.Stop stop) {
      stop(stop.id(), stop.name(), stop.stop());
    } else if (route != null) {
      route.add(message);
    } else if (message instanceof TableMessage.Open open && !ended.get(open.id())) {
      open(open);
    }
  }

  /** Starts the commits of a checkpoint. */
  public void commit() throws InterruptedException {
    awaitQuickRoutes();
    startCommits(false);
  }

  /** Returns once all that has come is committed, or its table has stopped. */
  public void commitAll() throws InterruptedException {
    awaitQuickRoutes();
    if (routes.values().stream().anyMatch(route -> !route.work().isDone())) {
      // The job may be given up before the slow ones are done.
      startCommits(true);
    }
    awaitRoutes();
    startCommits(true);
    awaitRoutes();
    for (CompletableFuture<Void> ending : endings) {
      await(ending, Long.MAX_VALUE);
    }
  }

  /** By name, the tables that are stopped. */
  public Map<String, RouteStop> stops() {
    return Collections.unmodifiableMap(stops);
  }

  @Override
  public void close() throws InterruptedException {
    threads.shutdownNow();
    if (threads.awaitTermination(TO_GIVE_UP.toMillis(), TimeUnit.MILLISECONDS)) {
      routes.values().forEach(RouteCommits::close);
      closing.values().forEach(RouteCommits::close);
    }
  }

  private void open(TableMessage.Open open) throws IOException {
    List<SinkTasks> sinks = open.openSinks(host.classes);
    stops.remove(open.name());
    gaugesOf(open.name()).showStop("");
    if (!sinks.isEmpty()) {
      var route = new RouteCommits(open.id(), open.name(), sinks, gaugesOf(open.name()), threads);
      routes.put(route.id, route);
      watch(route, route.open(() -> log.started(route.name)));
    }
  }

  private void startCommits(boolean isLast) {
    stopFailed();
    List<RouteCommits> ready = routes.values().stream().filter(RouteCommits::isReady).toList();
    Set<String> due = new HashSet<>();
    ready.stream().filter(route -> route.isDue(isLast)).forEach(route -> due.add(route.name));
    Map<String, String> notes = Map.of();
    if (cuts != null) {
      var standings = ready.stream().map(RouteCommits::standing).toList();
      Cut cut = cuts.mark(Set.copyOf(routes.keySet()), standings, due, stops.isEmpty(), isLast);
      notes = Map.of(Cut.NOTE, cut.text());
    }
    for (RouteCommits route : ready) {
      if (due.contains(route.name)) {
        watch(route, route.commit(notes));
      }
    }
  }

  /** A table whose work outlasts the patience is not waited for again until it has been quick. */
  private void awaitQuickRoutes() throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    int stuck = 0;
    for (RouteCommits route : routes.values()) {
      boolean isDone =
          await(route.work(), route.hasTaken(PATIENCE) ? 0 : deadline - System.nanoTime());
      stuck += !isDone && route.hasTaken(PATIENCE) ? 1 : 0;
    }
    // Those that wait for a store must not use up the threads of the others.
    threads.setCorePoolSize(Math.min(MAX_THREADS, THREADS + stuck));
  }

  private void awaitRoutes() throws InterruptedException {
    for (RouteCommits route : routes.values()) {
      await(route.work(), Long.MAX_VALUE);
    }
    stopFailed();
  }

  private void watch(RouteCommits route, CompletableFuture<Void> work) {
    var unused =
        work.whenComplete(
            (done, failure) -> {
              if (failure != null && !threads.isShutdown()) {
                host.later.execute(() -> stopIfFailed(route));
              }
            });
  }

  private void stopFailed() {
    List.copyOf(routes.values()).forEach(this::stopIfFailed);
  }

  private void stopIfFailed(RouteCommits route) {
    try {
      route.work().getNow(null);
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      if (!ended.get(route.id)) {
        stop(
            route.id,
            route.name,
            RouteFailures.stopOf(route.name, (Exception) Objects.requireNonNull(e.getCause())));
      }
    }
  }

  private void stop(int id, String name, RouteStop stop) {
    if (ended.get(id)) {
      return;
    }
    ended.set(id);
    boolean isTrouble = stop.kind() != RouteStop.Kind.RESTART;
    if (isTrouble) {
      LOG.error("Table {} has stopped, and the others go on: {}", name, stop.reason());
      stops.put(name, stop);
      gaugesOf(name).showStop(stop.reason());
    } else {
      stops.remove(name);
      gaugesOf(name).showStop("");
    }
    RouteCommits route = routes.remove(id);
    if (route != null) {
      closing.put(id, route);
    }
    // The route may start again only once its last commit has landed or failed.
    CompletableFuture<Void> ending =
        (route == null ? CompletableFuture.<Void>completedFuture(null) : route.work())
            .handleAsync(
                (done, failure) -> {
                  Optional.ofNullable(closing.remove(id)).ifPresent(RouteCommits::close);
                  if (isTrouble) {
                    note(name, stop);
                  }
                  host.later.execute(() -> host.onEnded.accept(id, stop));
                  return null;
                },
                threads);
    endings.removeIf(CompletableFuture::isDone);
    endings.add(ending);
  }

  private void note(String name, RouteStop stop) {
    try {
      log.stopped(name, stop);
    } catch (RuntimeException e) {
      LOG.warn("Could not note in table {} that it has stopped", name, e);
    }
  }

  private TableGauges gaugesOf(String table) {
    return gauges.computeIfAbsent(
        table,
        name ->
            new TableGauges(
                host.metrics, name, stops.containsKey(name) ? stops.get(name).reason() : ""));
  }

  /** Whether the work ends in this many nanoseconds, well or not. */
  private static boolean await(CompletableFuture<Void> work, long nanos)
      throws InterruptedException {
    try {
      work.get(Math.max(0, nanos), TimeUnit.NANOSECONDS);
      return true;
    } catch (ExecutionException failed) {
      return true;
    } catch (TimeoutException e) {
      return false;
    }
  }
}
