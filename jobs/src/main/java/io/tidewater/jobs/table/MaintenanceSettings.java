package io.tidewater.jobs.table;

import static io.tidewater.sinks.model.TombstoneTable.RETENTION;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.model.TombstoneTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The part of a pipeline file that upkeep reads from the tables: their properties, their sort order
 * and the retention of tombstones. Unlike {@link TableSetup}, this neither creates nor adopts a
 * table.
 */
public final class MaintenanceSettings {

  private final Catalog catalog;
  private final Map<TableIdentifier, Transaction> staged = new LinkedHashMap<>();
  private final List<Remark> changes = new ArrayList<>();
  private final List<Remark> obstacles = new ArrayList<>();

  /** A few words about a table. */
  public record Remark(String table, String text) {}

  private MaintenanceSettings(Catalog catalog) {
    this.catalog = catalog;
  }

  /** Compares the pipeline with what the catalog holds, and changes nothing. */
  public static MaintenanceSettings plan(Pipeline pipeline, Catalog catalog) {
    MaintenanceSettings settings = new MaintenanceSettings(catalog);
    if (pipeline.target().awaitsColumns()) {
      // Whether a table fits is unknown. A run that finds the columns applies the settings itself.
      return settings;
    }
    if (pipeline.target().isDerived()) {
      settings.stage(WantedTable.ofOutput(pipeline));
    }
    if (settings.stage(WantedTable.ofRows(pipeline)) && pipeline.target().rows().removesRows()) {
      settings.stageRetention(pipeline);
    }
    return settings;
  }

  /** The same for a view. Its sort order is left to a run, which knows the query's columns. */
  public static MaintenanceSettings plan(ViewPipeline view, Catalog catalog) {
    MaintenanceSettings settings = new MaintenanceSettings(catalog);
    Table table = Catalogs.find(catalog, view.table().name()).orElse(null);
    if (table != null) {
      ViewTableSetup.requireToBeOwn(view, table);
      Transaction transaction = table.newTransaction();
      for (String change : Adoption.stageProperties(view.table(), transaction)) {
        settings.staged.put(TableIdentifier.parse(view.table().name()), transaction);
        settings.changes.add(new Remark(view.table().name(), change));
      }
    }
    return settings;
  }

  /** What {@link #apply} would do. */
  public List<Remark> changes() {
    return List.copyOf(changes);
  }

  /** How tables differ from the file. Those keep their own settings. */
  public List<Remark> obstacles() {
    return List.copyOf(obstacles);
  }

  /** Makes the changes. Call it at most once. */
  public void apply() {
    staged.values().forEach(Transaction::commitTransaction);
  }

  /** The tables as they would be after {@link #apply}, for reading only. */
  public Catalog preview() {
    return new PreviewCatalog(catalog, staged);
  }

  /** Whether the table exists and fits. */
  private boolean stage(WantedTable wanted) {
    TableIdentifier name = TableIdentifier.parse(wanted.settings().name());
    Table table = Catalogs.find(catalog, name).orElse(null);
    if (table == null) {
      return false;
    }
    Adoption adoption = new Adoption(wanted, table);
    List<String> misfits = adoption.misfits();
    if (!misfits.isEmpty()) {
      obstacles.add(new Remark(name.toString(), String.join("; ", misfits)));
      return false;
    }
    Transaction transaction = table.newTransaction();
    for (String change : adoption.stageSettings(transaction)) {
      staged.put(name, transaction);
      changes.add(new Remark(name.toString(), change));
    }
    return true;
  }

  private void stageRetention(Pipeline pipeline) {
    TableIdentifier name =
        TableIdentifier.parse(pipeline.target().table().name() + TombstoneTable.SUFFIX);

    Table tombstones = Catalogs.find(catalog, name).orElse(null);
    if (tombstones == null) {
      return;
    }
    Duration retention = pipeline.target().tombstoneRetention();
    Transaction transaction = tombstones.newTransaction();
    if (TombstoneTable.retain(transaction.table(), retention)) {
      staged.put(name, transaction);
      changes.add(
          new Remark(
              name.toString(),
              (retention == null ? "unset" : "set") + " table property " + RETENTION));
    }
  }
}
