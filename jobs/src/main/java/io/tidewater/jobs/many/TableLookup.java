package io.tidewater.jobs.many;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.many.RoutePlan;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableRefusal;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableScout;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.pipeline.yaml.values.Spelling;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.kafka.Topics;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.catalog.Catalog;

/**
 * Finds the tables of a pipeline with many for a command, including those that a run would create.
 */
public record TableLookup(ConnectedTables open, Reach reach) {
  private static final int LISTED = 20;

  /** What may be asked. */
  public enum Reach {
    /** The tables that exist, and those that the file alone gives a name. */
    CATALOG,
    /** Also the tables of the topics that a pattern matches now, and each table's topics of now. */
    BROKERS
  }

  /** Its tables in the order of their names. One that a field names is known once it exists. */
  public List<TableRoute> all() throws IOException, InterruptedException {
    return plan().routes();
  }

  /** As {@link #all}, with the scouts and with the topics that get no table. */
  public RoutePlan plan() throws IOException, InterruptedException {
    return plan(open.set(), open.existing(), topics());
  }

  /**
   * The table of this name, or the one beside which its job keeps a table of this name.
   *
   * @throws InputException if there is none
   */
  public TableRoute named(String name) throws IOException, InterruptedException {
    Optional<TableRoute> found = find(open.set(), open.catalog(), topics(), name);
    if (found.isEmpty()) {
      throw unknown(name, all().stream().map(TableRoute::table).toList());
    }
    return found.get();
  }

  /** As {@link #named}, for a caller that has asked the brokers for their topics itself. */
  public static Optional<TableRoute> find(
      TableSet set, Catalog catalog, Set<String> topics, String name) {
    // Finding all tables loads each of them.
    List<TableRoute> existing =
        TableInventory.findOne(set, catalog, name)
            .map(List::of)
            .orElseGet(() -> TableInventory.find(set, catalog));
    return plan(set, existing, topics).routes().stream()
        .filter(route -> set.tablesOf(route).contains(name))
        .findFirst();
  }

  /** As {@link #plan()}, for such a caller. */
  public static RoutePlan plan(TableSet set, List<TableRoute> existing, Set<String> topics) {
    RoutePlan plan = set.routesIn(topics, existing);
    Map<String, TableRoute> routes = new TreeMap<>();
    set.fixedRoutes().forEach(route -> routes.put(route.table(), route));
    existing.forEach(route -> routes.put(route.table(), route));
    plan.routes().forEach(route -> routes.put(route.table(), route));
    return new RoutePlan(List.copyOf(routes.values()), plan.scouts(), plan.refusals());
  }

  /**
   * The records that have no table: those that are refused one, and those of a field that has named
   * none yet.
   */
  public static List<TableRefusal> lacking(RoutePlan plan) {
    List<TableRefusal> lacking = new ArrayList<>(plan.refusals());
    for (TableScout scout : plan.scouts()) {
      if (plan.routes().stream()
          .noneMatch(
              route ->
                  route.entry() == scout.entry()
                      && !Collections.disjoint(route.topics(), scout.topics()))) {
        lacking.add(
            new TableRefusal(
                scout.name(),
                scout.entry(),
                scout.topics(),
                TableRefusal.Cause.UNNAMEABLE,
                "The field %s has named no table yet.".formatted(String.join(".", scout.field()))));
      }
    }
    return lacking;
  }

  private Set<String> topics() throws IOException, InterruptedException {
    if (reach == Reach.CATALOG || !open.set().listedTopics().isEmpty()) {
      return Set.of();
    }
    try (Topics topics = new Topics(open.kafka())) {
      return topics.names();
    }
  }

  /** The failure for a name that is none of these. */
  public static InputException unknown(String name, List<String> names) {
    Optional<String> near =
        names.stream()
            .filter(each -> each.endsWith("." + name))
            .findFirst()
            .or(() -> Spelling.closest(name, names));
    return new InputException(
        "The pipeline has no table %s. %s"
            .formatted(
                Value.quote(name),
                near.map(each -> "Did you mean " + each + "?").orElseGet(() -> listOf(names))));
  }

  static InputException unnamed(List<String> names) {
    return new InputException(
        "This command works on one table, so choose one with --table NAME. " + listOf(names));
  }

  private static String listOf(List<String> names) {
    if (names.isEmpty()) {
      return "The pipeline has no tables yet: `tidewater run` creates them.";
    }
    return (names.size() == 1 ? "The only table is " : "The tables are ")
        + String.join(", ", names.subList(0, Math.min(LISTED, names.size())))
        + (names.size() > LISTED
            ? ", and %d more, which `tidewater status` lists.".formatted(names.size() - LISTED)
            : ".");
  }
}
