package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.pipeline.many.NameTemplate.NamePart;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.model.LongProperty;
import io.tidewater.sinks.progress.TableProgress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.BaseMetadataTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a pipeline's tables in the catalog, by the marks that it leaves on them. */
public final class TableInventory {
  private static final Logger LOG = LoggerFactory.getLogger(TableInventory.class);

  private static final Pattern MADE_NAME = Pattern.compile("[\\w-]++(\\.[\\w-]++)++");

  private TableInventory() {}

  /**
   * Records the route in the table that users read, unless it is there already.
   *
   * @param creator counts only if the table has no mark yet
   * @throws RefusedException if another text names the table
   */
  public static void mark(TableSet set, Table table, TableRoute route, TableMark.Creator creator) {
    TableMark old = TableMark.of(table).orElse(null);
    if (old != null
        && old.text() != null
        && route.text() != null
        && !old.text().equals(route.text())) {
      throw new RefusedException(
          "Table %s holds the records with the text '%s', so it cannot take those with '%s'. Give one of the two an entry with another table.name."
              .formatted(route.table(), old.text(), route.text()));
    }
    boolean isFixed = set.planner().entries().get(route.entry()).name().isFixed();
    var mark =
        new TableMark(
            set.common().name(),
            old == null ? creator : old.creator(),
            isFixed,
            route.text(),
            route.topics());
    if (!mark.equals(old)) {
      UpdateProperties update = table.updateProperties();
      LongProperty.split(TableMark.PROPERTY, mark.encoded()).forEach(update::set);
      update.commit();
    }
  }

  /**
   * The pipeline's tables that exist, in the order of their names. No broker is asked, so a route
   * has the topics that the file lists, or else those that the table has recorded and its entry
   * still takes.
   *
   * <p>As for a pipeline with one table, a table whose topics give its name belongs to the
   * pipeline, whatever that is called now.
   */
  public static List<TableRoute> find(TableSet set, Catalog catalog) {
    return find(set, catalog, name -> load(name, catalog));
  }

  /**
   * The same, for a caller that loads each table which may be the pipeline's, or passes over it.
   */
  public static List<TableRoute> find(
      TableSet set, Catalog catalog, Function<String, Optional<Table>> loader) {
    Map<String, TableRoute> found = new LinkedHashMap<>();
    for (String name : candidates(set, catalog)) {
      loader
          .apply(name)
          .flatMap(table -> identify(set, catalog, name, table))
          .ifPresent(route -> found.putIfAbsent(route.table(), route));
    }
    return List.copyOf(found.values());
  }

  /**
   * The fixed names, and those in the catalog that a template may give, in order. It loads no
   * table.
   */
  public static Set<String> candidates(TableSet set, Catalog catalog) {
    Set<String> names = new TreeSet<>();
    set.fixedRoutes().forEach(route -> names.add(route.table()));
    set.planner().entries().stream()
        .map(TableEntry::name)
        .filter(name -> !name.isFixed())
        .distinct()
        .forEach(name -> names.addAll(candidates(name, catalog)));
    return names;
  }

  /** The route of a candidate that has been loaded; empty if the table is not the pipeline's. */
  public static Optional<TableRoute> identify(
      TableSet set, Catalog catalog, String name, Table table) {
    TableRoute fixed =
        set.fixedRoutes().stream()
            .filter(route -> route.table().equals(name))
            .findAny()
            .orElse(null);
    return routeOf(name, table, fixed, set.planner())
        // Only a catalog that ignores case has this table under the route's spelling too.
        .filter(
            route ->
                route.table().equals(name)
                    || catalog.tableExists(TableIdentifier.parse(route.table())));
  }

  /** As {@link #find}, for the table of exactly this name. */
  public static Optional<TableRoute> findOne(TableSet set, Catalog catalog, String name) {
    TableRoute fixed =
        set.fixedRoutes().stream()
            .filter(route -> route.table().equals(name))
            .findAny()
            .orElse(null);
    // A catalog may fail on a name that no table can have.
    if (fixed == null && (!MADE_NAME.matcher(name).matches() || TableClaims.isCompanion(name))) {
      return Optional.empty();
    }
    return load(name, catalog)
        .filter(table -> !(table instanceof BaseMetadataTable))
        .flatMap(table -> routeOf(name, table, fixed, set.planner()))
        .filter(route -> route.table().equals(name));
  }

  private static Optional<TableRoute> routeOf(
      String name, Table table, @Nullable TableRoute fixed, RoutePlanner planner) {
    TableMark mark = TableMark.of(table).orElse(null);
    List<String> topics = mark == null ? topicsReadInto(table) : mark.topics();
    if (fixed == null || (mark != null && !mark.isFixed())) {
      String text = mark == null ? null : mark.text();
      Optional<TableRoute> named =
          planner.entries().stream()
              .flatMap(entry -> namedBy(entry, name, topics, text, planner.source()).stream())
              .findFirst();
      if (named.isPresent() || fixed == null) {
        return named;
      }
    }
    if (!fixed.topics().isEmpty()) {
      return Optional.of(fixed);
    }
    TableEntry entry = planner.entries().get(fixed.entry());
    return Optional.of(
        new TableRoute(
            name,
            fixed.entry(),
            topics.stream()
                .filter(topic -> entry.capturesIn(topic, planner.source()).isPresent())
                .toList(),
            null));
  }

  /** The route, if the entry's template makes this name of a topic and the text. */
  private static Optional<TableRoute> namedBy(
      TableEntry entry,
      String name,
      List<String> topics,
      @Nullable String text,
      TopicChoice source) {
    if (entry.name().isFixed()
        || entry.isNamedByField() != (text != null)
        || (text != null && NameText.faultIn(text).isPresent())) {
      return Optional.empty();
    }
    return topics.stream()
        .flatMap(topic -> entry.capturesIn(topic, source).stream())
        .filter(captures -> entry.name().fill(captures, text).equalsIgnoreCase(name))
        .findFirst()
        .map(
            captures ->
                new TableRoute(
                    entry.name().fill(captures, text),
                    entry.index(),
                    (source.pattern() == null ? source.listed() : topics)
                        .stream()
                            .filter(
                                topic ->
                                    entry.capturesIn(topic, source).equals(Optional.of(captures)))
                            .toList(),
                    text));
  }

  /** For a table that a pipeline of its own has written. */
  private static List<String> topicsReadInto(Table table) {
    try {
      Table newest = Staging.isHolding(table) ? Staging.view(table) : table;
      return List.copyOf(
          new TreeSet<>(TableProgress.of(newest, TableProgress.LIVE).topics().keySet()));
    } catch (TableConflictException e) {
      // If it is this pipeline's after all, its route stops with this message.
      return List.of();
    }
  }

  /** A table that is broken or closed to us must not hide the others. An outage is still thrown. */
  public static Optional<Table> load(String name, Catalog catalog) {
    try {
      return Catalogs.find(catalog, name);
    } catch (NotFoundException | ForbiddenException e) {
      LOG.warn("Table {} is passed over, because it cannot be loaded: {}", name, e.getMessage());
      return Optional.empty();
    }
  }

  private static List<String> candidates(NameTemplate name, Catalog catalog) {
    List<NamePart> parts = name.parts();
    return namespaces(name.namespace(), catalog).stream()
        .flatMap(namespace -> tablesIn(namespace, catalog).stream())
        .filter(
            table ->
                parts.get(parts.size() - 1).mayGive(table.name())
                    && !TableClaims.isCompanion(table.name()))
        .map(TableIdentifier::toString)
        .toList();
  }

  /** None if the namespace does not exist. */
  public static List<TableIdentifier> tablesIn(Namespace namespace, Catalog catalog) {
    return orNone(() -> catalog.listTables(namespace));
  }

  /** Those that these levels can give. The catalog is asked only about placeholders. */
  static List<Namespace> namespaces(List<NamePart> levels, Catalog catalog) {
    List<Namespace> namespaces = List.of(Namespace.empty());
    for (NamePart part : levels) {
      namespaces =
          namespaces.stream().flatMap(parent -> children(parent, part, catalog).stream()).toList();
    }
    return namespaces;
  }

  private static List<Namespace> children(Namespace parent, NamePart part, Catalog catalog) {
    if (part.isFixed()) {
      return List.of(
          Namespace.of(
              Stream.concat(Stream.of(parent.levels()), Stream.of(part.text()))
                  .toArray(String[]::new)));
    }
    if (!(catalog instanceof SupportsNamespaces namespaces)) {
      throw new RefusedException(
          "Catalog "
              + catalog.name()
              + " cannot list its namespaces. Use placeholders only after the last dot of table.name.");
    }
    return orNone(() -> namespaces.listNamespaces(parent)).stream()
        .filter(child -> part.mayGive(child.level(child.length() - 1)))
        .toList();
  }

  private static <T> List<T> orNone(Supplier<List<T>> listing) {
    try {
      return listing.get();
    } catch (NoSuchNamespaceException e) {
      return List.of();
    }
  }
}
