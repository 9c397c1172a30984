package io.tidewater.operators.internal.routing.enumerator;

import io.tidewater.operators.internal.routing.Route;
import io.tidewater.operators.internal.routing.RouteDirectory;
import io.tidewater.operators.internal.routing.RouteDirectory.Admission;
import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.operators.internal.routing.RoutingMessages;
import io.tidewater.operators.internal.routing.RoutingSettings;
import io.tidewater.operators.internal.routing.enumerator.RouteState.Phase;
import io.tidewater.operators.source.SourceEvents;
import io.tidewater.operators.source.SourceStoppedException;
import io.tidewater.operators.source.TopicMetadata;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the routes of one run going: it finds them, has them prepared, opens them, and starts again
 * those that a passing failure has stopped. All its methods are for the enumerator's thread.
 */
final class RouteSupervisor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RouteSupervisor.class);

  private record Survey(
      Set<String> topics,
      Map<String, List<String>> wanted,
      Map<String, Optional<TopicMetadata.Outline>> outlines) {}

  /**
   * @param planned null while the topics, which have this size, give no columns
   */
  private record Preparation(@Nullable PlannedRoute planned, long size) {}

  private final RoutingSettings settings;
  private final Readers readers;
  private final Admin admin;
  private final TopicSurvey survey;
  private final BatchedEndOffsets ends;
  private final RouteDirectory.Session directory;
  private final RouteWorkers workers;
  private final Map<String, RouteState> routes = new LinkedHashMap<>();

  /** By name, the routes that stay stopped. They outlast a restart of the job's tasks. */
  private final Map<String, RouteStop> lasting;

  private final Set<List<String>> admitting = new HashSet<>();
  private final IntSupplier ids;
  private Set<String> topics = Set.of();
  private boolean hasSurveyed;

  RouteSupervisor(
      RoutingSettings settings,
      Readers readers,
      Admin admin,
      Executor enumeratorThread,
      Map<String, RouteStop> lasting,
      IntSupplier ids) {
    this.settings = settings;
    this.readers = readers;
    this.admin = admin;
    this.survey = new TopicSurvey(admin);
    this.ends = new BatchedEndOffsets(admin);
    this.directory = settings.directory().open();
    this.workers = new RouteWorkers(enumeratorThread);
    this.lasting = lasting;
    this.ids = ids;
  }

  void start() {
    surveyAfter(Duration.ZERO);
  }

  RoutingMessages.Reply answer(int reader, RoutingMessages.Request request) {
    Map<Integer, SourceEvents.WatermarkReply> times = new HashMap<>();
    forEachRunning(
        route -> {
          RoutingMessages.News news = request.news().get(route.id);
          route.answer(reader, news).ifPresent(time -> times.put(route.id, time));
          if (news != null) {
            news.texts().forEach(text -> admit(route, text));
          }
        });
    ends.send();
    return new RoutingMessages.Reply(times, settings.catchesUp() && isFinishedIn(reader));
  }

  /**
   * A consumer does not notice that its topic was replaced. Nothing read since may be committed.
   */
  void checkContinuity() throws InterruptedException {
    var outlines = survey.outlines(runningTopics());
    forEachRunning(route -> route.requireContinuity(outlines));
  }

  /** Takes the committer's word that it commits no more of a route. */
  void ended(int id, RouteStop stop) {
    routes.values().stream()
        .filter(state -> state.id == id)
        .findFirst()
        .ifPresent(state -> ended(state, stop));
  }

  @Override
  public void close() {
    workers.close();
    directory.close();
  }

  private void ended(RouteState state, RouteStop stop) {
    if (state.phase == Phase.RUNNING) {
      stop(state, stop);
    }
    if (state.phase != Phase.CLOSING) {
      return;
    }
    if (stop.kind() == RouteStop.Kind.LASTING || settings.catchesUp()) {
      state.phase = Phase.STOPPED;
      lasting.put(state.name, stop);
    } else if (stop.kind() == RouteStop.Kind.RESTART || state.lacksTopic) {
      state.retryAtOnce();
      prepareIfDue(state);
    } else {
      state.retryLater();
    }
    if (state.phase == Phase.STOPPED) {
      stopFollowersOf(state.name);
    }
  }

  private boolean isFinishedIn(int reader) {
    return hasSurveyed
        && routes.values().stream()
            .allMatch(
                state ->
                    switch (state.phase) {
                      case DUE, PREPARING -> false;
                      case RUNNING -> Objects.requireNonNull(state.running).isFinishedIn(reader);
                      case AWAITING_RECORD, STOPPED -> true;
                      // Its followers may yet have to be stopped.
                      case CLOSING -> false;
                    });
  }

  private void surveyAfter(Duration delay) {
    Set<String> running = runningTopics();
    boolean isFirst = !hasSurveyed;
    workers.inTurn(
        delay,
        () -> {
          Set<String> names = survey.names();
          Map<String, List<String>> wanted = directory.wanted(names);
          if (isFirst && settings.group() != null && wanted.size() > RouteWorkers.THREADS) {
            wanted = survey.busiestFirst(wanted, settings.group());
          }
          return new Survey(names, wanted, survey.outlines(running));
        },
        found -> {
          adopt(found);
          if (!settings.catchesUp()) {
            surveyAfter(settings.discoveryInterval());
          }
        },
        failure -> {
          if (!hasSurveyed) {
            throw new FlinkRuntimeException("Could not find the job's topics and tables", failure);
          }
          LOG.warn("Could not look for new topics and tables", failure);
          surveyAfter(settings.discoveryInterval());
        });
  }

  private void adopt(Survey found) {
    hasSurveyed = true;
    topics = found.topics;
    forEachRunning(
        route -> {
          route.requireContinuity(found.outlines);
          route.addNewPartitions(found.outlines);
        });
    found.wanted.forEach(this::want);
    routes.values().forEach(this::prepareIfDue);
  }

  private RouteState want(String name, List<String> ownTopics) {
    RouteState state = routes.computeIfAbsent(name, unused -> new RouteState(name, ownTopics));
    state.topics = ownTopics;
    RunningRoute running = state.running;
    if (running != null && !running.route.settings().topics().containsAll(ownTopics)) {
      stop(state, new RouteStop(RouteStop.Kind.RESTART, "It has a new topic."));
    }
    return state;
  }

  private void prepareIfDue(RouteState state) {
    if (!state.isDue()) {
      return;
    }
    Optional<String> missing =
        state.topics.stream().filter(topic -> !topics.contains(topic)).findFirst();
    RouteStop earlier = lasting.get(state.name);
    if (earlier != null) {
      stop(state, earlier);
    } else if (missing.isPresent()) {
      if (!state.lacksTopic) {
        state.lacksTopic = true;
        stop(
            state,
            new RouteStop(RouteStop.Kind.PASSING, "Topic " + missing.get() + " does not exist."));
      }
    } else if (state.isSpent) {
      throw new FlinkRuntimeException(
          "Table " + state.name + " is starting again, for which its windows must be rebuilt");
    } else {
      state.lacksTopic = false;
      state.phase = Phase.PREPARING;
      List<String> ownTopics = state.topics;
      long emptyAt = state.sizeWithoutColumns;
      workers.prepare(
          () -> prepare(state.name, ownTopics, emptyAt),
          prepared -> open(state, prepared),
          failure -> {
            LOG.warn("Could not start {}", state.name, failure);
            stop(state, RouteStop.of(failure));
          });
    }
  }

  /** For a worker's thread. */
  private Preparation prepare(String name, List<String> ownTopics, long emptyAt) throws Exception {
    // Looking for columns is slow, so it is done again only when a record has come.
    long size = emptyAt < 0 ? 0 : survey.sizeOf(ownTopics);
    Route route = size == emptyAt ? null : directory.prepare(name, ownTopics).orElse(null);
    return new Preparation(route == null ? null : PlannedRoute.of(route, admin), size);
  }

  private void open(RouteState state, Preparation prepared) {
    PlannedRoute planned = prepared.planned;
    if (planned == null && state.isInTrouble) {
      stop(state, new RouteStop(RouteStop.Kind.RESTART, "It only waits for a record now."));
      return;
    }
    if (planned == null) {
      state.phase = Phase.AWAITING_RECORD;
      state.sizeWithoutColumns = prepared.size;
      return;
    }
    int wired = settings.directory().wiredRoutes().indexOf(state.name);
    var route =
        new RunningRoute(
            wired >= 0 ? wired : ids.getAsInt(), planned, readers, ends, workers::report);
    state.isSpent = wired >= 0;
    state.sizeWithoutColumns = -1;
    state.opened(route);
    route.open(planned.splits());
    String scout = route.route.scout();
    if (scout != null && lasting.containsKey(scout)) {
      stopFollowersOf(scout);
    }
  }

  private void stop(RouteState state, RouteStop stop) {
    if (state.running == null) {
      state.id = ids.getAsInt();
    }
    state.running = null;
    state.phase = Phase.CLOSING;
    state.isInTrouble = stop.kind() != RouteStop.Kind.RESTART;
    readers.sendToAll(reader -> new RoutingMessages.Close(state.id, state.name, stop));
  }

  /** They could never read on. */
  private void stopFollowersOf(String scout) {
    for (RouteState state : routes.values()) {
      if (state.running != null && scout.equals(state.running.route.scout())) {
        stop(state, Objects.requireNonNull(lasting.get(scout)));
      }
    }
  }

  private void admit(RunningRoute scout, String text) {
    List<String> question = List.of(scout.route.name(), text);
    if (!admitting.add(question)) {
      return;
    }
    workers.inTurn(
        Duration.ZERO,
        () -> directory.admit(scout.route.name(), text),
        admission -> {
          admitting.remove(question);
          if (admission instanceof Admission.Admitted admitted) {
            prepareIfDue(want(admitted.route(), admitted.topics()));
          }
          readers.sendToAll(reader -> new RoutingMessages.Verdict(scout.id, text, admission));
        },
        failure -> {
          admitting.remove(question);
          LOG.warn("Could not create a table for {}", scout.route.name(), failure);
          RouteState state = routes.get(scout.route.name());
          if (state != null && state.running == scout) {
            stop(state, RouteStop.of(failure));
          }
        });
  }

  /** A step that fails stops its route, and no other. */
  private void forEachRunning(Consumer<RunningRoute> step) {
    for (RouteState state : routes.values()) {
      RunningRoute route = state.running;
      if (route != null) {
        try {
          step.accept(route);
        } catch (SuppressRestartsException | SourceStoppedException e) {
          stop(state, RouteStop.of(e));
        }
      }
    }
  }

  private Set<String> runningTopics() {
    Set<String> running = new HashSet<>();
    forEachRunning(route -> running.addAll(route.route.settings().topics()));
    return running;
  }
}
