package io.tidewater.sinks.view;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.internal.commit.CommitDraft;
import io.tidewater.sinks.internal.erasure.ErasureCounts;
import io.tidewater.sinks.internal.erasure.ViewRecord;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.model.ViewDefinition;
import io.tidewater.sinks.retry.Retry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the views that may hold values of a table. A view's own properties say what it reads. It is
 * found by a mark on the table and, since it may not be allowed to leave one, by a listing of the
 * catalog, which in turn may be closed in part.
 */
@Internal
public final class DependentViews {
  private static final Logger LOG = LoggerFactory.getLogger(DependentViews.class);
  private static final String READ_BY = "tidewater.read-by.v1.";
  private static final int MAX_CONFLICTS = 20;

  /**
   * A view of some table.
   *
   * @param pipeline the name of its pipeline
   * @param interval its checkpoint interval
   * @param erasures the count that it must reach, by its name for that table
   */
  public record Reader(
      String view, String pipeline, Duration interval, Map<String, Long> erasures) {}

  private final Catalog catalog;
  private final Set<String> listed = new TreeSet<>();
  private final Set<String> closed = new TreeSet<>();

  /** Lists the catalog. It loads only the tables that have tombstones, as all views do. */
  public DependentViews(Catalog catalog) {
    this.catalog = catalog;
    list(Namespace.empty());
  }

  /** Records what a build of a view reads. It must come before the first read. */
  public static void register(
      Catalog catalog, String view, int generation, List<ReadableTable> read, Duration interval) {
    Table table = catalog.loadTable(TableIdentifier.parse(view));
    Map<String, Table> inputs = new TreeMap<>();
    read.forEach(
        input -> inputs.put(input.name(), catalog.loadTable(TableIdentifier.parse(input.name()))));
    Retry.onConflict(MAX_CONFLICTS)
        .run(
            () -> {
              var draft = new CommitDraft(table, SinkTables.refresh(table));
              ViewRecord old = ViewRecord.of(draft.current().properties());
              SortedMap<String, ViewRecord.Input> all = new TreeMap<>(old.inputs());
              // After a rollback, the view passes an erasure a second time.
              ViewProgress.of(draft.table())
                  .map(ViewProgress::inputs)
                  .orElse(Collections.emptySortedMap())
                  .forEach(
                      (name, at) ->
                          all.computeIfPresent(
                              name,
                              (unused, input) ->
                                  input.purgedOf(Math.min(input.erasures(), at.erasures()))));
              inputs.forEach(
                  (name, input) -> all.put(name, next(all.get(name), input, generation)));
              new ViewRecord(interval, all, old.purges(), old.purge()).writeTo(draft.table());
              if (draft.hasChanges()) {
                draft.publish();
              }
            });
    inputs.values().forEach(input -> mark(input, view));
  }

  /**
   * The views that read the table now, or whose files may still hold what they once read.
   *
   * @throws org.apache.iceberg.exceptions.ForbiddenException if one that has marked the table
   *     cannot be loaded
   */
  public List<Reader> of(String name) {
    Table table = catalog.loadTable(TableIdentifier.parse(name));
    String uuid = table.uuid().toString();
    long begun = ErasureCounts.begun(table.properties());
    Set<String> candidates = new TreeSet<>(listed);
    candidates.addAll(PropertyUtil.propertiesWithPrefix(table.properties(), READ_BY).keySet());
    List<Reader> readers = new ArrayList<>();
    for (String view : candidates) {
      Map<String, String> properties =
          Catalogs.find(catalog, view).map(Table::properties).orElse(Map.of());
      ViewRecord record = ViewRecord.of(properties);
      Map<String, Long> erasures = new TreeMap<>();
      record
          .inputs()
          .forEach(
              (known, input) -> {
                if (input.uuid().equals(uuid)) {
                  erasures.put(known, begun);
                } else if (known.equals(name)) {
                  // It has read an earlier table of this name, and must be computed afresh.
                  erasures.put(known, ViewRecord.Input.ALL);
                }
              });
      if (!erasures.isEmpty()) {
        readers.add(
            new Reader(
                view,
                properties.getOrDefault(ViewDefinition.PIPELINE, ""),
                record.interval(),
                erasures));
      }
    }
    return readers;
  }

  /**
   * The namespaces and tables that the catalog would not show, where a view may have been missed.
   */
  public Set<String> closed() {
    return closed;
  }

  private static ViewRecord.Input next(
      ViewRecord.@Nullable Input old, Table input, int generation) {
    String uuid = input.uuid().toString();
    if (old == null || old.erasures() == ViewRecord.Input.ALL) {
      return new ViewRecord.Input(
          uuid, generation, generation, ErasureCounts.done(input.properties()));
    }
    return old.uuid().equals(uuid)
        ? new ViewRecord.Input(uuid, Math.min(old.first(), generation), generation, old.erasures())
        : new ViewRecord.Input(uuid, generation, generation, ViewRecord.Input.NONE);
  }

  /** Another engine's table is left as it is: Tidewater erases nothing from it. */
  private static void mark(Table input, String view) {
    Set<String> names = input.properties().keySet();
    if (names.contains(READ_BY + view)
        || names.stream().noneMatch(name -> name.startsWith("tidewater."))) {
      return;
    }
    try {
      input.updateProperties().set(READ_BY + view, "true").commit();
    } catch (RuntimeException e) {
      LOG.warn(
          "View {} could not mark table {}, so erase will find it only by listing the catalog",
          view,
          input.name(),
          e);
    }
  }

  private void list(Namespace namespace) {
    if (!namespace.isEmpty()) {
      List<TableIdentifier> tables = ask(namespace, () -> catalog.listTables(namespace));
      Set<TableIdentifier> all = Set.copyOf(tables);
      for (TableIdentifier table : tables) {
        if (all.contains(Tombstones.tableFor(table))
            && !ask(table, () -> inputsOf(table)).isEmpty()) {
          listed.add(table.toString());
        }
      }
    }
    if (catalog instanceof SupportsNamespaces namespaces) {
      ask(namespace, () -> namespaces.listNamespaces(namespace)).stream()
          .filter(child -> child.length() > namespace.length())
          .forEach(this::list);
    } else {
      closed.add(catalog.name());
    }
  }

  private List<String> inputsOf(TableIdentifier table) {
    return List.copyOf(ViewRecord.of(catalog.loadTable(table).properties()).inputs().keySet());
  }

  /** Whatever is wrong with a stranger's table must not stop an erasure. */
  private <T> List<T> ask(Object place, Supplier<List<T>> question) {
    try {
      return question.get();
    } catch (NoSuchNamespaceException | NoSuchTableException gone) {
      // Catalogs with one level of namespaces also answer so when asked for a second.
      return List.of();
    } catch (RuntimeException e) {
      LOG.warn("Could not look for views in {}", place, e);
      closed.add(place.toString().isEmpty() ? catalog.name() : place.toString());
      return List.of();
    }
  }
}
