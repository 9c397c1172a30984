package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.SharedSettings;
import io.tidewater.jobs.pipeline.Siblings;
import io.tidewater.jobs.pipeline.TableRole;
import io.tidewater.jobs.pipeline.Target.Match;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.pipeline.yaml.values.Problem;
import io.tidewater.jobs.pipeline.yaml.values.SavedValue;
import io.tidewater.jobs.pipeline.yaml.values.SavedValue.SavedMap;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A checked pipeline file with many tables. Each of its tables is a {@link TableRoute}, for which
 * {@link #fileOf} gives an ordinary file with one table.
 *
 * <p>A set that was read for a cluster holds no secret, and needs none of the submitter's other
 * variables.
 */
public final class TableSet implements PipelineDefinition, Serializable {
  private static final long serialVersionUID = 1L;

  /** What at least one entry has. */
  record Needs(boolean aggregates, boolean repairTopic, boolean repair) implements Serializable {}

  private final String file;
  private final SharedSettings common;
  private final RoutePlanner planner;
  private final Needs needs;
  private final List<Problem> advice;

  TableSet(
      String file, SharedSettings common, RoutePlanner planner, Needs needs, List<Problem> advice) {
    this.file = file;
    this.common = common;
    this.planner = planner;
    this.needs = needs;
    this.advice = advice;
  }

  /** What all of its tables share. */
  public SharedSettings common() {
    return common;
  }

  @Override
  public List<Problem> advice() {
    return advice;
  }

  /** The same pipeline, reading from these brokers. */
  public TableSet withBrokers(String brokers) {
    return new TableSet(file, common.withBrokers(brokers), planner, needs, advice);
  }

  /** The same pipeline, writing through this catalog. It then holds its secrets. */
  public TableSet withCatalog(Map<String, String> properties) {
    return new TableSet(
        file,
        common.withConnections(common.connections().withCatalog(properties)),
        planner,
        needs,
        advice);
  }

  /** The same pipeline, whose tables share one connection to the catalog in each process. */
  public TableSet sharingCatalog() {
    return new TableSet(
        file,
        common.withConnections(new SharedCatalogConnections(common.connections())),
        planner,
        needs,
        advice);
  }

  /** Where its tables can be. */
  public Siblings.Namespaces namespaces() {
    return EntryNeighbours.namespacesOf(planner.entries());
  }

  /** Whether the file spells out the name of this route's table. */
  public boolean isFixed(TableRoute route) {
    return planner.entries().get(route.entry()).name().isFixed();
  }

  /** The table that users read, and any that its job keeps beside it. */
  public List<String> tablesOf(TableRoute route) {
    TableEntry entry = planner.entries().get(route.entry());
    return entry.tables(entry.capturesOf(route, planner.source()), route.text());
  }

  /** Whether a placeholder's text could give a table this name. */
  public boolean mayName(String table) {
    List<String> given = List.of(table.split("\\.", -1));
    return planner.entries().stream()
        .map(TableEntry::name)
        .filter(name -> !name.isFixed())
        .map(NameTemplate::parts)
        .anyMatch(
            parts ->
                parts.size() == given.size()
                    && IntStream.range(0, parts.size())
                        .allMatch(i -> parts.get(i).mayGive(given.get(i))));
  }

  /** The conditions of this route's entry. */
  public List<Match> whenOf(TableRoute route) {
    return planner.entries().get(route.entry()).when();
  }

  /** Whether this route's table is aggregated. */
  public boolean isAggregated(TableRoute route) {
    return planner.entries().get(route.entry()).names().containsKey(TableRole.EVENTS.option());
  }

  /** Whether any entry is aggregated. */
  public boolean hasAggregatedTable() {
    return needs.aggregates;
  }

  /** Whether any entry leaves its late events to the repair job. */
  public boolean holdsLateEvents() {
    return needs.repair;
  }

  /** Whether any entry writes late events to the repair topic. */
  public boolean usesRepairTopic() {
    return needs.repairTopic;
  }

  /** The topics of {@code source.topics}; empty if the file has a pattern instead. */
  public List<String> listedTopics() {
    return planner.source().listed();
  }

  /** Whether the source has this topic, and an entry takes it. */
  public boolean reads(String topic) {
    return planner.source().groupsOf(topic).isPresent()
        && planner.entries().stream().anyMatch(entry -> entry.topics().has(topic));
  }

  /** The formats of the entries that take this topic. */
  public Set<Pipeline.Format> formatsOf(String topic) {
    return planner.entries().stream()
        .filter(entry -> entry.capturesIn(topic, planner.source()).isPresent())
        .map(entry -> EntryOptions.formatOf(entry.options()))
        .collect(Collectors.toSet());
  }

  /** The tables with a fixed name. One that takes whatever a pattern matches has no topics here. */
  public List<TableRoute> fixedRoutes() {
    return planner.fixedRoutes();
  }

  /**
   * The tables and scouts for these topics, including the existing tables that a text names.
   *
   * @param topics those that the brokers have. A file that lists its topics gets its routes whether
   *     they exist or not
   * @param existing routes of this set that have a table or are running. They keep their names, and
   *     count towards the limit
   */
  public RoutePlan routesIn(Set<String> topics, Collection<TableRoute> existing) {
    return planner.plan(topics, existing);
  }

  /** The table for a text that a scout has found, which may be one of the existing ones. */
  public Placement routeFor(TableScout scout, String text, Collection<TableRoute> existing) {
    return planner.place(scout, text, existing);
  }

  /**
   * The table's own file.
   *
   * @throws InvalidPipelineException if an option does not suit the topics that a pattern has given
   *     it
   */
  public PipelineFile fileOf(TableRoute route) {
    TableEntry entry = planner.entries().get(route.entry());
    List<String> captures = entry.capturesOf(route, planner.source());
    String text = route.text();
    SavedMap options = EntryOptions.forTopics(entry.options(), route.topics(), planner.source());
    for (Map.Entry<String, NameTemplate> name : entry.names().entrySet()) {
      int line = options.get(name.getKey()).map(SavedValue::line).orElse(options.line());
      options =
          options.with(name.getKey(), SavedValue.text(line, name.getValue().fill(captures, text)));
    }
    var neighbours = EntryNeighbours.of(entry, route.topics(), planner.entries());
    return PipelineFile.ofTable(
        file,
        options,
        common,
        pipeline ->
            neighbours.ofTable(
                text == null
                    ? pipeline
                    : pipeline.withTarget(
                        pipeline.target().with(new Match(entry.name().field(), text, true)))));
  }

  /**
   * A file for what a scout needs of its entry, such as the format and where to start. No table has
   * its name, so it must never be run.
   */
  public PipelineFile fileOf(TableScout scout) {
    TableEntry entry = planner.entries().get(scout.entry());
    return PipelineFile.ofTable(
        file,
        EntryOptions.forTopics(entry.options(), scout.topics(), planner.source()),
        common,
        EntryNeighbours.of(entry, scout.topics(), planner.entries())::ofScout);
  }

  /**
   * The options of each entry, for checks that need no table. Such a pipeline must never be run.
   */
  public List<Pipeline> entries() {
    List<Pipeline> entries = new ArrayList<>();
    for (TableEntry entry : planner.entries()) {
      List<String> only = entry.topics().only();
      List<String> topics =
          (only.isEmpty() ? listedTopics() : only)
              .stream().filter(entry.topics()::has).limit(1).toList();
      SavedMap options = EntryOptions.forTopics(entry.options(), topics, planner.source());
      entries.add(PipelineFile.ofTable(file, options, common, pipeline -> pipeline).pipeline());
    }
    return entries;
  }

  RoutePlanner planner() {
    return planner;
  }

  @Override
  public String toString() {
    return "TableSet[" + common.name() + "]";
  }
}
