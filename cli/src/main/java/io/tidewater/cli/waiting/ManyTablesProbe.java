package io.tidewater.cli.waiting;

import io.tidewater.cli.local.OpenTables;
import io.tidewater.jobs.many.TableLookup;
import io.tidewater.jobs.pipeline.many.RoutePlan;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.operators.kafka.Topics;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks at the tables of a pipeline with many, which may gain some in the meantime. */
public final class ManyTablesProbe implements ReadinessProbe {
  private final OpenTables open;
  private final @Nullable String only;
  private final Instant until;
  private final Map<TableRoute, OneTableProbe> probes = new HashMap<>();
  private final Map<TableRoute, TableReadiness> known = new LinkedHashMap<>();
  private List<TableReadiness> lacking = List.of();
  private Set<String> topics = Set.of();
  private boolean hasAskedBrokers;

  /** Takes the name of the one table to look at, if not all. */
  public ManyTablesProbe(OpenTables open, @Nullable String only, Instant until) {
    this.open = open;
    this.only = only;
    this.until = until;
  }

  @Override
  public List<TableReadiness> look(Duration patience, Extent extent)
      throws IOException, InterruptedException {
    if (extent == Extent.PENDING && !lookAt(pending(), patience)) {
      return result();
    }
    if (only == null && !hasAskedBrokers) {
      askBrokers();
    }
    known.clear();
    // A table that was created while we looked may have events from before the instant.
    List<TableRoute> unseen = list(patience);
    while (!unseen.isEmpty() && lookAt(unseen, patience) && only == null && lacking.isEmpty()) {
      askBrokers();
      List<TableRoute> routes = list(patience);
      known.keySet().retainAll(routes);
      unseen = routes.stream().filter(route -> !known.containsKey(route)).toList();
    }
    return result();
  }

  private List<TableRoute> pending() {
    return known.entrySet().stream()
        .filter(each -> !each.getValue().isComplete())
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Whether all of these are complete. */
  private boolean lookAt(List<TableRoute> routes, Duration patience)
      throws IOException, InterruptedException {
    boolean areComplete = true;
    for (TableRoute route : routes) {
      TableReadiness found =
          probes
              .computeIfAbsent(route, unused -> new OneTableProbe(open.table(route), until))
              .look(patience);
      known.put(route, found);
      areComplete &= found.isComplete();
    }
    return areComplete;
  }

  private List<TableRoute> list(Duration patience) throws InterruptedException {
    TableSet set = open.set();
    String name = only;
    if (name != null) {
      return named(set, name, patience);
    }
    RoutePlan plan = plan(set, patience);
    lacking =
        TableLookup.lacking(plan).stream()
            .map(
                each ->
                    TableReadiness.hinderedBy(
                        each.name(),
                        "there is no such table. " + each.reason().replaceFirst("\\.$", "")))
            .toList();
    return plan.routes();
  }

  /** A table that a topic or a field may still name is waited for. */
  private List<TableRoute> named(TableSet set, String name, Duration patience)
      throws InterruptedException {
    Optional<TableRoute> route =
        open.connections()
            .askCatalog(patience, catalog -> TableLookup.find(set, catalog, Set.of(), name));
    if (route.isEmpty() && !set.mayName(name)) {
      throw TableLookup.unknown(
          name, plan(set, patience).routes().stream().map(TableRoute::table).toList());
    }
    lacking =
        route.isPresent()
            ? List.of()
            : List.of(TableReadiness.hinderedBy(name, "the table does not exist yet"));
    return route.stream().toList();
  }

  private RoutePlan plan(TableSet set, Duration patience) throws InterruptedException {
    return TableLookup.plan(
        set,
        open.connections().askCatalog(patience, catalog -> TableInventory.find(set, catalog)),
        topics);
  }

  /** A topic that the job has yet to take up has no table to show that it is missing. */
  private void askBrokers() throws IOException, InterruptedException {
    if (open.listedTopics().isEmpty()) {
      topics =
          open.connections()
              .withBrokerBriefly(
                  kafka -> {
                    try (Topics all = new Topics(kafka)) {
                      return all.names();
                    }
                  });
    }
    hasAskedBrokers = true;
  }

  private List<TableReadiness> result() {
    return Stream.concat(known.values().stream(), lacking.stream())
        .sorted(Comparator.comparing(TableReadiness::table))
        .toList();
  }
}
