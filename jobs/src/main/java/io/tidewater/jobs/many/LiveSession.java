package io.tidewater.jobs.many;

import io.tidewater.jobs.launch.UserErrors;
import io.tidewater.jobs.pipeline.many.Placement;
import io.tidewater.jobs.pipeline.many.RoutePlan;
import io.tidewater.jobs.pipeline.many.TableMark;
import io.tidewater.jobs.pipeline.many.TableRefusal;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableScout;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.internal.routing.Route;
import io.tidewater.operators.internal.routing.RouteDirectory;
import io.tidewater.operators.internal.routing.RouteDirectory.Admission;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * What the live job knows of its tables while it runs. The lock guards the maps, and no slow work
 * holds it.
 */
final class LiveSession implements RouteDirectory.Session {
  private final TableSet set;
  private final RouteOptions options;
  private final WiredRollups rollups;
  private final LazyCatalog catalog;

  /** By name, the routes that have a table or are meant to. */
  private final Map<String, TableRoute> tables = new LinkedHashMap<>();

  private final Map<String, TableScout> scouts = new HashMap<>();
  private final Map<String, String> refusals = new HashMap<>();

  /** The tables that an admission has made ready, until their routes are asked for. */
  private final Map<String, LiveRoutes.Prepared> admitted = new ConcurrentHashMap<>();

  /**
   * The tables whose records all came after the pipeline began, whatever {@code source.start} says.
   */
  private final Set<String> latecomers = ConcurrentHashMap.newKeySet();

  /** The tables that have been ready before. One that is gone was dropped on purpose. */
  private final Set<String> begun = ConcurrentHashMap.newKeySet();

  private final UnloadedTables unloaded;
  private final UnroutedSearch unrouted;
  private boolean hasPlanned;

  LiveSession(LiveDirectory directory) {
    this.set = directory.set();
    this.options = directory.options();
    this.rollups = directory.rollups();
    this.unloaded = new UnloadedTables(set);
    this.unrouted = new UnroutedSearch(set);
    this.catalog = new LazyCatalog(set.common().connections());
  }

  /** Only one thread calls this and {@link #admit}. */
  @Override
  public Map<String, List<String>> wanted(Set<String> topics) {
    synchronized (this) {
      unloaded.takeLoaded().forEach(route -> tables.put(route.table(), route));
    }
    List<TableRoute> existing = hasPlanned ? known() : unloaded.findOthers(catalog.get());
    RoutePlan plan = set.routesIn(options.inScope(topics), existing);
    Map<String, List<String>> wanted = new LinkedHashMap<>();
    synchronized (this) {
      existing.forEach(route -> tables.putIfAbsent(route.table(), route));
      for (TableScout scout : plan.scouts()) {
        scouts.put(scout.name(), scout);
        wanted.put(scout.name(), scout.topics());
      }
      for (TableRoute route : plan.routes()) {
        boolean isNew = tables.put(route.table(), route) == null;
        if ((isNew && (hasPlanned || (!set.isFixed(route) && !existing.isEmpty())))
            || Collections.disjoint(route.topics(), topics)) {
          latecomers.add(route.table());
        }
        wanted.put(route.table(), route.topics());
      }
      for (TableRefusal refusal : plan.refusals()) {
        refusals.put(refusal.name(), refusal.reason());
        wanted.put(refusal.name(), refusal.topics());
      }
    }
    unloaded.names().forEach(name -> wanted.putIfAbsent(name, List.of()));
    if (!hasPlanned && !plan.scouts().isEmpty()) {
      unrouted
          .run(plan.scouts(), this::admit)
          .forEach(route -> wanted.putIfAbsent(route.route(), route.topics()));
    }
    hasPlanned = true;
    return wanted;
  }

  @Override
  public Optional<Route> prepare(String name, List<String> topics) throws Exception {
    return Lasting.ifUsers(
        () -> {
          unloaded.requireKnown(name, catalog.get());
          TableRoute route;
          TableScout scout;
          synchronized (this) {
            if (refusals.containsKey(name) && !tables.containsKey(name)) {
              throw Lasting.refusal(refusals.get(name));
            }
            route = tables.get(name);
            scout = scouts.get(name);
          }
          if (scout != null) {
            List<TableRoute> all = known();
            List<TableRoute> found = all.stream().filter(each -> isFoundBy(scout, each)).toList();
            return Optional.of(new ScoutRoutes(set, options, catalog.get()).of(scout, found, all));
          }
          if (route == null) {
            // Once it could be loaded, it turned out not to be this pipeline's.
            return Optional.empty();
          }
          if (begun.contains(name) && Catalogs.find(catalog.get(), name).isEmpty()) {
            throw Lasting.refusal(
                "Table "
                    + name
                    + " was dropped under the running job. Start the job again to fill a new one.");
          }
          Optional<Route> prepared = routeOf(route);
          if (prepared.isEmpty()) {
            latecomers.add(name);
          } else {
            begun.add(name);
          }
          if (prepared.isPresent() && unrouted.mayConcern(route)) {
            prepared =
                Optional.of(
                    new DeadLetterAdoption(
                            unrouted, new RoutedPipeline(set.fileOf(route), catalog.get()))
                        .before(route, prepared.get()));
          }
          return latecomers.contains(name) ? prepared.map(Route::missingNothing) : prepared;
        });
  }

  @Override
  public Admission admit(String scoutName, String text) throws Exception {
    TableScout scout;
    synchronized (this) {
      scout = Objects.requireNonNull(scouts.get(scoutName));
    }
    return admit(scout, text, null);
  }

  private Admission admit(TableScout scout, String text, @Nullable KafkaRecord sample)
      throws Exception {
    List<TableRoute> all = known();
    Placement placement = set.routeFor(scout, text, all);
    if (placement instanceof TableRefusal refusal) {
      return refusal.cause() == TableRefusal.Cause.FULL
          ? new Admission.Full(refusal.reason())
          : new Admission.Refused(refusal.reason());
    }
    TableRoute route = (TableRoute) placement;
    if (all.stream().noneMatch(each -> each.table().equals(route.table()))) {
      Optional<String> obstacle = create(route, sample);
      if (obstacle.isPresent()) {
        return new Admission.Refused(obstacle.get());
      }
      synchronized (this) {
        tables.put(route.table(), route);
      }
    }
    return new Admission.Admitted(route.table(), route.topics());
  }

  @Override
  public void close() {
    catalog.close();
  }

  private Optional<Route> routeOf(TableRoute route) throws Exception {
    Optional<Route> wired = rollups.routeOf(route.table(), route.topics());
    if (wired.isPresent()) {
      return wired;
    }
    Optional<LiveRoutes.Prepared> prepared =
        Optional.ofNullable(admitted.remove(route.table()))
            .filter(ready -> ready.pipeline().source().topics().equals(route.topics()));
    if (prepared.isEmpty()) {
      prepared =
          new LiveRoutes(set, options, catalog.get()).prepare(route, TableMark.Creator.OTHER);
    }
    return prepared.map(ready -> ready.route(scoutOf(route)));
  }

  /** Says why the table cannot be had, if it cannot. */
  private Optional<String> create(TableRoute route, @Nullable KafkaRecord sample) throws Exception {
    Table existing = Catalogs.find(catalog.get(), route.table()).orElse(null);
    if (existing != null && !mayBeNamedByText(existing)) {
      return Optional.of(
          "The table "
              + route.table()
              + " exists, and this pipeline did not write it. To write it all the same, give it an entry with that table.name.");
    }
    try {
      boolean isFresh = existing == null || existing.currentSnapshot() == null;
      Optional<LiveRoutes.Prepared> prepared =
          new LiveRoutes(set, options, catalog.get())
              .prepare(route, isFresh ? TableMark.Creator.SCOUT : TableMark.Creator.OTHER, sample);
      prepared.ifPresent(ready -> admitted.put(route.table(), ready));
      return prepared.isPresent()
          ? Optional.empty()
          : Optional.of("No record gives the table " + route.table() + " its columns.");
    } catch (RuntimeException e) {
      if (!UserErrors.needsTheUser(e)) {
        throw e;
      }
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  /**
   * A record must not be able to choose somebody else's table. One with no snapshot may be ours,
   * from a start that was killed before it could mark it.
   */
  private boolean mayBeNamedByText(Table table) {
    String name = set.common().name();
    return TableMark.of(table)
        .map(mark -> mark.pipeline().equals(name))
        .orElseGet(
            () ->
                table.currentSnapshot() == null
                    ? table.schema().findField(SystemColumns.OFFSET.name()) != null
                    : name.equals(
                        TableProgress.of(table, ProgressKeys.LIVE)
                            .notes()
                            .get(ProgressKeys.PIPELINE)));
  }

  private synchronized @Nullable String scoutOf(TableRoute route) {
    return scouts.values().stream()
        .filter(scout -> isFoundBy(scout, route))
        .map(TableScout::name)
        .findFirst()
        .orElse(null);
  }

  private synchronized List<TableRoute> known() {
    return List.copyOf(tables.values());
  }

  private static boolean isFoundBy(TableScout scout, TableRoute route) {
    return route.text() != null
        && route.entry() == scout.entry()
        && !Collections.disjoint(route.topics(), scout.topics());
  }
}
