package io.tidewater.jobs.many.status;

import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.UrlSecrets;
import io.tidewater.jobs.launch.UserErrors;
import io.tidewater.jobs.many.RoutedPipeline;
import io.tidewater.jobs.ownership.TableOwner;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.many.RoutePlan;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.catalog.Catalogs;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.CachingCatalog;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.jspecify.annotations.Nullable;

/** Finds a pipeline's tables, and works out what the live job makes of each. It changes nothing. */
public final class TableSurvey {
  /** A table that takes few records may have to read its topics to their end. */
  private static final Duration TO_FIND_COLUMNS = Duration.ofSeconds(10);

  /** How closely the tables are looked at. */
  public enum Depth {
    /** Only their progress, and the stops that they note. */
    NOTES,
    /** Also whether the job can write them. */
    FIT
  }

  private final TableSet set;
  private final Catalog catalog;

  /** Loads each table once, so that all figures are of one version. */
  private final Catalog loaded;

  private final @Nullable Set<String> topics;
  private final Depth depth;

  /** The topics are those of the set's brokers, or null if they are not to be asked. */
  public TableSurvey(TableSet set, Catalog catalog, @Nullable Set<String> topics, Depth depth) {
    this.set = set;
    this.catalog = catalog;
    this.loaded = CachingCatalog.wrap(catalog);
    this.topics = topics;
    this.depth = depth;
  }

  /** The catalog, as this survey has seen it. */
  public Catalog catalog() {
    return loaded;
  }

  /** Those that exist, those that a run would create, and the topics that get none. */
  public TablesReport all() throws InterruptedException {
    Map<String, TableReport> broken = new ConcurrentHashMap<>();
    List<TableRoute> existing =
        TableWorkers.map(TableInventory.candidates(set, catalog), name -> routeOf(name, broken))
            .stream()
            .flatMap(Optional::stream)
            .distinct()
            .toList();
    RoutePlan plan = set.routesIn(topics == null ? Set.of() : topics, existing);
    Map<String, TableRoute> routes = new TreeMap<>();
    Stream.of(set.fixedRoutes(), existing, plan.routes())
        .flatMap(List::stream)
        .forEach(route -> routes.put(route.table(), route));
    Set<String> unplanned = new HashSet<>(routes.keySet());
    plan.routes().forEach(route -> unplanned.remove(route.table()));
    // Without the brokers, a pattern's tables cannot be told from those whose topics are gone.
    Set<String> retired =
        topics != null
            ? unplanned
            : existing.stream()
                .filter(route -> route.topics().isEmpty())
                .map(TableRoute::table)
                .collect(Collectors.toSet());

    Map<String, TableReport> reports = new TreeMap<>(broken);
    TableWorkers.map(routes.values(), route -> inspect(route, !unplanned.contains(route.table())))
        .forEach(report -> reports.put(report.name(), report));
    boolean isComplete = lookForColumns(reports);
    return new TablesReport(
        List.copyOf(reports.values()),
        plan.refusals(),
        consistentSet(reports.values(), retired),
        isComplete);
  }

  /** One table alone. */
  public TableReport one(TableRoute route) throws InterruptedException {
    Map<String, TableReport> reports =
        new HashMap<>(Map.of(route.table(), inspect(route, !set.listedTopics().isEmpty())));
    var unused = lookForColumns(reports);
    return reports.values().iterator().next();
  }

  /** As for the job, a table that is closed to us is taken for somebody else's. */
  private Optional<TableRoute> routeOf(String name, Map<String, TableReport> broken) {
    try {
      return Catalogs.find(loaded, name)
          .flatMap(table -> TableInventory.identify(set, catalog, name, table));
    } catch (ForbiddenException e) {
      return Optional.empty();
    } catch (RuntimeException e) {
      broken.put(name, blank(new TableRoute(name, -1, List.of(), null)).unreadable(e));
      return Optional.empty();
    }
  }

  private TableReport inspect(TableRoute route, boolean isPlanned) throws InterruptedException {
    TableReport report = blank(route);
    try {
      Table table = Catalogs.find(loaded, route.table()).orElse(null);
      List<Stoppage> stops = table == null ? List.of() : Stoppage.notedIn(table);
      report = new TableReport(route, table, null, stops, null, false);
      if (route.topics().isEmpty()) {
        return report;
      }
      var open = new RoutedPipeline(set.fileOf(route), loaded);
      // The first stands if the table's columns do not suit the file.
      report =
          new TableReport(
              route, table, PipelineProgress.read(open.pipeline(), loaded), stops, null, false);
      report = new TableReport(route, table, open.progress(), stops, null, false);
      return hasStopped(report) ? report : foresee(report, open, isPlanned);
    } catch (TableConflictException e) {
      return report.progress() == null ? report.unreadable(e) : refused(report, e);
    } catch (RuntimeException e) {
      return UserErrors.needsTheUser(e) ? refused(report, e) : report.unreadable(e);
    }
  }

  private TableReport foresee(TableReport report, RoutedPipeline open, boolean isPlanned) {
    Set<String> present = topics;
    Optional<String> lacking =
        report.route().topics().stream()
            .filter(topic -> present != null && !present.contains(topic))
            .findFirst();
    if (lacking.isPresent()) {
      return isPlanned
          ? report.stoppedBy(
              new Stoppage(JobRole.LIVE, null, true, "Topic " + lacking.get() + " does not exist."))
          : report;
    }
    if (depth == Depth.FIT && open.hasColumns()) {
      requireToBeWritable(open.pipeline());
    }
    return open.hasColumns() ? report.due() : report;
  }

  private void requireToBeWritable(Pipeline pipeline) {
    TableOwner.rivalOf(pipeline, loaded)
        // Only the brokers can tell whose a table without a name is.
        .filter(owner -> owner.name() != null || topics != null)
        .ifPresent(
            owner -> owner.requireToBe(pipeline, pipeline.kafka(), RunOptions.OnMissing.STOP));
    TableSetup.plan(pipeline, loaded).requireFit();
  }

  /**
   * Returns whether all that await columns were looked at. One that takes too long has met no
   * record of its own.
   */
  private boolean lookForColumns(Map<String, TableReport> reports) throws InterruptedException {
    Set<String> present = topics;
    List<TableReport> awaiting =
        reports.values().stream()
            .filter(report -> present != null && present.containsAll(report.route().topics()))
            .filter(report -> report.progress() != null && !report.isDue() && !hasStopped(report))
            .toList();
    AtomicInteger begun = new AtomicInteger();
    TableWorkers.within(
            TO_FIND_COLUMNS,
            awaiting,
            report -> {
              begun.incrementAndGet();
              return withColumns(report);
            })
        .forEach(result -> result.ifPresent(report -> reports.put(report.name(), report)));
    return begun.get() == awaiting.size();
  }

  private TableReport withColumns(TableReport report) throws InterruptedException {
    try {
      var open = new RoutedPipeline(set.fileOf(report.route()), loaded);
      if (!open.resolveColumns()) {
        return report;
      }
      requireToBeWritable(open.pipeline());
      return report.due();
    } catch (IOException | UnavailableException e) {
      return report.stoppedBy(
          new Stoppage(JobRole.LIVE, null, true, UrlSecrets.hide(String.valueOf(e.getMessage()))));
    } catch (RuntimeException e) {
      return UserErrors.needsTheUser(e) ? refused(report, e) : report.unreadable(e);
    }
  }

  private static ConsistentSet consistentSet(Collection<TableReport> reports, Set<String> retired) {
    Map<String, Table> tables = new HashMap<>();
    for (TableReport report : reports) {
      if (report.table() != null) {
        tables.put(report.name(), report.table());
      } else if (report.error() != null) {
        return ConsistentSet.unreadable(report.name());
      }
    }
    return ConsistentSet.of(tables, retired);
  }

  private static TableReport refused(TableReport report, RuntimeException refusal) {
    return hasStopped(report) ? report : report.stoppedBy(Stoppage.foreseen(refusal));
  }

  private static boolean hasStopped(TableReport report) {
    return report.stops().stream().anyMatch(stop -> stop.job() == JobRole.LIVE);
  }

  private static TableReport blank(TableRoute route) {
    return new TableReport(route, null, null, List.of(), null, false);
  }
}
