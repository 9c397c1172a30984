package io.tidewater.jobs.many;

import io.tidewater.jobs.launch.UserErrors;
import io.tidewater.jobs.pipeline.many.TableMark;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.rollup.RollupJob;
import io.tidewater.jobs.rollup.RollupTables;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.internal.routing.Route;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.streams.internal.routes.ManyTablesFlow;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.exceptions.NoSuchTableException;

/**
 * A pipeline's rollups. Their windows are operators of the job, so they are prepared before it is
 * submitted, and not while it runs.
 *
 * @param refusals by table, why the others cannot run
 */
record WiredRollups(List<Wired> wired, Map<String, String> refusals) implements Serializable {
  record Wired(Route route, RollupTables tables) implements Serializable {}

  /** Prepares each, and adds the operators of those that can run to the branches. */
  static WiredRollups prepare(
      LiveRoutes live, Set<String> topics, List<ManyTablesFlow.Branch> branches)
      throws IOException, InterruptedException, UnavailableException {
    var rollups = new WiredRollups(new ArrayList<>(), new HashMap<>());
    TableSet set = live.set();
    List<TableRoute> routes = set.routesIn(topics, List.of()).routes();
    for (TableRoute fixed : set.fixedRoutes()) {
      if (set.isAggregated(fixed)) {
        Optional<TableRoute> route =
            routes.stream().filter(each -> each.entry() == fixed.entry()).findFirst();
        try {
          Optional<LiveRoutes.Prepared> prepared =
              route.isEmpty()
                  ? Optional.empty()
                  : live.prepare(route.get(), TableMark.Creator.OTHER);
          if (prepared.isPresent()) {
            RollupJob job = (RollupJob) prepared.get().job();
            branches.add(job.branch(rollups.wired.size()));
            rollups.wired.add(new Wired(prepared.get().route(null), job.windows().tables()));
          } else {
            rollups.refusals.put(
                fixed.table(),
                "A rollup needs its topic, and its columns, when the job starts. Start the job again once the topic has a record.");
          }
        } catch (RuntimeException e) {
          if (!UserErrors.needsTheUser(e)) {
            throw e;
          }
          rollups.refusals.put(fixed.table(), String.valueOf(e.getMessage()));
        }
      }
    }
    return rollups;
  }

  List<String> names() {
    return wired.stream().map(each -> each.route.name()).toList();
  }

  /** The route of a rollup that is about to start. It is empty for any other table. */
  Optional<Route> routeOf(String table, List<String> topics) {
    String refusal = refusals.get(table);
    if (refusal != null) {
      throw Lasting.refusal(refusal);
    }
    Optional<Wired> rollup =
        wired.stream().filter(each -> each.route.name().equals(table)).findFirst();
    // The windows would find this out too, but could only stop the whole job.
    rollup.map(Wired::tables).ifPresent(WiredRollups::requireToContinue);
    return rollup.map(each -> each.route.reading(topics));
  }

  private static void requireToContinue(RollupTables tables) {
    try {
      Progress results = tables.results().inCatalog().fencedProgressOf(ProgressKeys.LIVE);
      tables.requireEventsToCover(
          tables.events().inCatalog().fencedProgressOf(ProgressKeys.LIVE), results);
    } catch (NoSuchTableException e) {
      throw Lasting.refusal(
          "A table of the rollup was dropped under the running job. Start the job again to fill a new one.");
    }
  }
}
