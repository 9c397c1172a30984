package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.TableCreation;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.model.ViewDefinition;
import io.tidewater.sinks.retry.Retry;
import io.tidewater.sinks.upkeep.Rollback;
import io.tidewater.sinks.view.ViewColumns;
import io.tidewater.sinks.view.ViewProgress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to make a view's table ready for a query. It never takes over another's table,
 * because a rebuild removes every row.
 */
public final class ViewTableSetup {
  /** Part of the names of the job's operators, so that a new value disowns all saved state. */
  private static final String STATE = "tidewater.view.v1.state";

  private static final int ATTEMPTS = 5;

  private final ViewPipeline pipeline;
  private final Schema columns;
  private final ViewDefinition definition;
  private final Catalog catalog;
  private final @Nullable Table table;

  /** Looks at the catalog, and changes nothing. The columns are those of the query's result. */
  public ViewTableSetup(ViewPipeline pipeline, Schema ofQuery, List<String> key, Catalog catalog) {
    this.pipeline = pipeline;
    this.columns = ViewColumns.addTo(ofQuery);
    this.definition = new ViewDefinition(pipeline.query().strip(), key);
    this.catalog = catalog;
    this.table = Catalogs.find(catalog, pipeline.table().name()).orElse(null);
  }

  /**
   * Refuses a table that is not this pipeline's view. A pipeline may change its name or its query;
   * one that differs in both is another.
   */
  public static void requireToBeOwn(ViewPipeline pipeline, Table table) {
    Map<String, String> properties = table.properties();
    ViewDefinition stored = ViewDefinition.in(properties).orElse(null);
    String owner = properties.get(ViewDefinition.PIPELINE);
    if (stored == null) {
      throw mismatch(
          pipeline,
          List.of(
              "the table exists and is not a view, and a view would replace all of its rows; choose a new table.name"));
    }
    String latest =
        ViewDefinition.Next.in(properties)
            .map(ViewDefinition.Next::definition)
            .orElse(stored)
            .query();
    if (!pipeline.name().equals(owner) && !latest.equals(pipeline.query().strip())) {
      throw mismatch(
          pipeline,
          List.of(
              "the table is the view of pipeline %s, which has another query; choose a new table.name or, if the two are the same pipeline, change the name and the query in separate runs"
                  .formatted(owner)));
    }
  }

  /** Whether the rows on {@code main} are known not to be those of the file's query. */
  public static boolean awaitsRebuild(ViewPipeline pipeline, Table table) {
    return ViewDefinition.Next.in(table.properties()).isPresent()
        || ViewDefinition.in(table.properties())
            .filter(stored -> stored.query().equals(pipeline.query().strip()))
            .isEmpty();
  }

  /** What the job's state must have been made for. */
  public static String stateIdOf(Table table) {
    return table.uuid() + table.properties().getOrDefault(STATE, "");
  }

  /** Makes the next start compute the view afresh, whatever state it is given. */
  public static void disownState(Table table) {
    table.updateProperties().set(STATE, UUID.randomUUID().toString()).commit();
  }

  /** The table as it was found. */
  public Optional<Table> table() {
    return Optional.ofNullable(table);
  }

  /** Throws a {@link TableMismatchException} if the table cannot hold the view. */
  public void requireFit() {
    List<String> differences = new ArrayList<>();
    int version = Objects.requireNonNullElse(pipeline.table().formatVersion(), 3);
    if (table != null) {
      requireToBeOwn(pipeline, table);
      version = layoutOf(table).formatVersion();
      differences.addAll(differencesOf(table));
    }
    if (version < TableCreation.formatFor(columns.asStruct())) {
      differences.add(
          "the query gives a variant or a nanosecond type, which format 2 lacks; cast it, or set table.format-version: 3");
    }
    if (!differences.isEmpty()) {
      throw mismatch(pipeline, differences);
    }
  }

  /** Whether the table's rows are those of another query, or have other columns or another key. */
  public boolean isRedefined() {
    return table != null
        && !(ViewDefinition.in(table.properties()).equals(Optional.of(definition))
            && new ViewSchema(columns, table).isShown());
  }

  /** Whether {@link #apply} would start on a rebuild that no earlier run has begun. */
  public boolean startsRebuild() {
    if (table == null) {
      return false;
    }
    ViewSchema schema = new ViewSchema(columns, table);
    return ViewDefinition.Next.in(table.properties())
        .map(
            next ->
                !next.definition().equals(definition)
                    || !schema.missing().isEmpty()
                    || !List.copyOf(next.columns().entrySet())
                        .equals(List.copyOf(schema.ids().entrySet())))
        .orElseGet(this::isRedefined);
  }

  /** What {@link #apply} and the rebuild would do to a table that fits. */
  public List<String> changes() {
    if (table == null) {
      return newTable().changes(catalog);
    }
    List<String> changes = new ArrayList<>();
    if (startsRebuild() && Staging.isHolding(table)) {
      changes.add("discard the staged data");
    }
    ViewSchema schema = new ViewSchema(columns, table);
    schema
        .missing()
        .forEach(column -> changes.add("add column " + column.name() + " " + column.type()));
    schema.surplus().stream()
        .filter(column -> !ViewDefinition.hides(table.schema().asStruct(), column))
        .forEach(column -> changes.add("drop column " + column.name() + " " + column.type()));
    changes.addAll(layoutOf(table).changes());
    propertiesFor(table).keySet().forEach(name -> changes.add("set table property " + name));
    return changes;
  }

  /** Creates the table, or makes it ready for the query. Readers see the same rows afterwards. */
  public Table apply() {
    requireFit();
    Schema ofQuery = ViewDefinition.shown(columns);
    if (table == null) {
      var unused = newTable().createOrLoad(catalog);
    }
    return Retry.onConflict(ATTEMPTS)
        .get(() -> new ViewTableSetup(pipeline, ofQuery, definition.key(), catalog).adopt());
  }

  private Table adopt() {
    requireFit();
    Table found = Objects.requireNonNull(table);
    boolean startsRebuild = startsRebuild();
    if (startsRebuild && Staging.isHolding(found)) {
      // Its rows belong to columns and a key that will never take effect.
      disownState(found);
      Rollback.discardStaged(catalog, pipeline.table().name());
      found.refresh();
    }
    Transaction transaction = found.newTransaction();
    LayoutChange layout = layoutOf(found);
    try {
      layout.upgrade(transaction);
      if (startsRebuild) {
        announceRebuild(found, transaction);
      }
      Schema known = TableColumns.of(transaction.table(), columns).known();
      layout.rearrange(transaction, known);
      if (startsRebuild) {
        layout.sort(transaction, known);
      }
    } catch (IllegalArgumentException | IllegalStateException | ValidationException refused) {
      throw mismatch(pipeline, List.of("Iceberg refuses the change: " + refused.getMessage()));
    }
    Map<String, String> properties = new HashMap<>(layout.record());
    properties.entrySet().removeAll(found.properties().entrySet());
    properties.putAll(propertiesFor(found));
    // A rollback may have taken the table to an earlier generation since the rebuild was announced.
    ViewDefinition.Next.in(found.properties())
        .filter(next -> !startsRebuild && next.generation() > generationAfter(found))
        .ifPresent(
            next ->
                properties.putAll(
                    new ViewDefinition.Next(definition, next.columns(), generationAfter(found))
                        .properties()));
    if (startsRebuild || !properties.isEmpty()) {
      UpdateProperties update = transaction.updateProperties();
      properties.forEach(update::set);
      update.commit();
      transaction.commitTransaction();
      found.refresh();
    }
    return found;
  }

  private void announceRebuild(Table found, Transaction transaction) {
    new ViewSchema(columns, found).extend(transaction);
    Map<String, String> next =
        new ViewDefinition.Next(
                definition,
                new ViewSchema(columns, transaction.table()).ids(),
                generationAfter(found))
            .properties();
    // Iceberg refuses a property of a column that the table no longer has.
    Set<String> outdated = new HashSet<>(found.properties().keySet());
    outdated.removeAll(ColumnProperties.keep(found.properties(), hasColumn(columns)).keySet());
    outdated.addAll(ViewDefinition.Next.namesAmong(found.properties()));
    outdated.removeAll(next.keySet());
    UpdateProperties update = transaction.updateProperties();
    outdated.forEach(update::remove);
    next.forEach(update::set);
    update.set(STATE, UUID.randomUUID().toString()).commit();
  }

  private List<String> differencesOf(Table found) {
    List<String> differences = new ArrayList<>();
    for (String own : List.of(ViewColumns.KEY, ViewColumns.VERSION)) {
      if (found.schema().asStruct().field(own) == null) {
        differences.add(
            "another engine has dropped or renamed its column "
                + own
                + "; drop the table, and the view is computed afresh");
      }
    }
    // Most engines cannot read a table that lacks a column of any of its partition specs.
    for (NestedField column : new ViewSchema(columns, found).surplus()) {
      if (found.specs().values().stream()
          .flatMap(spec -> spec.fields().stream())
          .anyMatch(field -> field.sourceId() == column.fieldId())) {
        differences.add(
            "column %s partitions the table, or once did, so the query must still give it, as a %s; cast it, or choose a new table.name"
                .formatted(column.name(), column.type()));
      }
    }
    if (Adoption.hasEqualityDeletes(found)) {
      differences.add(Adoption.EQUALITY_DELETES);
    }
    return differences;
  }

  private LayoutChange layoutOf(Table found) {
    return new LayoutChange(pipeline.table(), found, TableColumns.of(found, columns).known());
  }

  /** Those that the table lacks. One for a column that is still hidden waits for the next start. */
  private Map<String, String> propertiesFor(Table found) {
    Map<String, String> properties =
        new TreeMap<>(
            ColumnProperties.keep(
                pipeline.table().properties(), hasColumn(found.schema()).and(hasColumn(columns))));
    properties.put(ViewDefinition.PIPELINE, pipeline.name());
    properties.entrySet().removeAll(found.properties().entrySet());
    return properties;
  }

  private NewTable newTable() {
    Pipeline.Table file = pipeline.table();
    Map<String, String> properties = new HashMap<>(file.properties());
    // Digests neither repeat nor cluster.
    properties.putIfAbsent(
        TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX + ViewColumns.KEY, "false");
    properties.putIfAbsent(
        TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + ViewColumns.KEY, "counts");
    properties.putAll(definition.properties());
    properties.put(ViewDefinition.PIPELINE, pipeline.name());
    return new NewTable(
        new WantedTable(
            new Pipeline.Table(
                file.name(), file.partitionBy(), file.sortBy(), file.formatVersion(), properties),
            columns,
            Set.of(),
            Set.of(),
            Set.of(),
            List.of(),
            List.of(),
            Map.of(),
            TableContents.DECODED));
  }

  private static int generationAfter(Table found) {
    return ViewProgress.of(Staging.view(found)).map(ViewProgress::generation).orElse(0) + 1;
  }

  private static Predicate<String> hasColumn(Schema schema) {
    return column -> !column.isEmpty() && schema.findField(column) != null;
  }

  private static TableMismatchException mismatch(ViewPipeline pipeline, List<String> differences) {
    return new TableMismatchException(pipeline.table().name(), differences);
  }
}
