package io.tidewater.jobs.many;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.many.RoutePlan;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.yaml.values.Spelling;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.kafka.Topics;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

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
    return planWith(open.existing());
  }

  /**
   * The table of this name, or the one beside which its job keeps a table of this name.
   *
   * @throws InputException if there is none
   */
  public TableRoute named(String name) throws IOException, InterruptedException {
    // Finding all tables loads each of them.
    Optional<TableRoute> existing = TableInventory.findOne(open.set(), open.catalog(), name);
    List<TableRoute> routes =
        (existing.isPresent() ? planWith(List.of(existing.get())) : plan()).routes();
    return routes.stream()
        .filter(route -> open.set().tablesOf(route).contains(name))
        .findFirst()
        .orElseThrow(() -> unknown(name, routes.stream().map(TableRoute::table).toList()));
  }

  private RoutePlan planWith(List<TableRoute> existing) throws IOException, InterruptedException {
    Set<String> present = Set.of();
    if (reach == Reach.BROKERS && open.set().listedTopics().isEmpty()) {
      try (Topics topics = new Topics(open.kafka())) {
        present = topics.names();
      }
    }
    RoutePlan plan = open.set().routesIn(present, existing);
    Map<String, TableRoute> routes = new TreeMap<>();
    open.set().fixedRoutes().forEach(route -> routes.put(route.table(), route));
    existing.forEach(route -> routes.put(route.table(), route));
    plan.routes().forEach(route -> routes.put(route.table(), route));
    return new RoutePlan(List.copyOf(routes.values()), plan.scouts(), plan.refusals());
  }

  static InputException unknown(String name, List<String> names) {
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
