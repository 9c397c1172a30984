package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.Pipeline;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to make a pipeline's tables ready: creating them, or adopting those that exist. A
 * rollup has an events table beside its main one.
 */
public final class TableSetup {
  private final Pipeline pipeline;
  private final Catalog catalog;
  private final TablePlan main;
  private final @Nullable TablePlan events;
  private final List<String> doubling;

  private TableSetup(Pipeline pipeline, Catalog catalog) {
    this.pipeline = pipeline;
    this.catalog = catalog;
    WantedTable rows = WantedTable.ofRows(pipeline);
    Pipeline.RollupBlock rollup = pipeline.rollup();
    this.main =
        TablePlan.of(
            rollup == null ? rows : WantedTable.ofResults(pipeline, rollup.spec()), "", catalog);
    this.events =
        rollup == null
            ? null
            : TablePlan.of(rows, "events table " + rollup.eventsTable() + ": ", catalog);
    this.doubling = StockSinkRows.differences(pipeline, catalog);
  }

  /** Compares the pipeline with what the catalog holds, and changes nothing. */
  public static TableSetup plan(Pipeline pipeline, Catalog catalog) {
    return new TableSetup(pipeline, catalog);
  }

  /**
   * The schema of the pipeline's decoded rows, in row order. Key columns are required and are the
   * identifier fields. An adopted table has field ids of its own: match by name.
   */
  public static Schema rowSchema(Pipeline pipeline) {
    return WantedTable.ofRows(pipeline).schema();
  }

  /**
   * The schema of a rollup's results, in row order. Only the window's start and end are required.
   *
   * @throws IllegalArgumentException if the pipeline is not a rollup
   */
  public static Schema rollupSchema(Pipeline pipeline) {
    Pipeline.RollupBlock rollup = pipeline.rollup();
    if (rollup == null) {
      throw new IllegalArgumentException("Pipeline " + pipeline.name() + " is not a rollup");
    }
    return WantedTable.ofResults(pipeline, rollup.spec()).schema();
  }

  /** The name of the table that takes the decoded rows: for a rollup, the events table. */
  public static String rowsTable(Pipeline pipeline) {
    Pipeline.RollupBlock rollup = pipeline.rollup();
    return rollup == null ? pipeline.table().name() : rollup.eventsTable();
  }

  /** Why the existing tables do not fit; empty if they fit, or if there are none. */
  public List<String> differences() {
    return Stream.concat(ofAllTables(TablePlan::differences).stream(), doubling.stream()).toList();
  }

  /** What {@link #apply} would do; empty if the tables are ready, or one does not fit. */
  public List<String> changes() {
    return differences().isEmpty() ? ofAllTables(TablePlan::changes) : List.of();
  }

  /** Where an existing table's layout is not the file's. The table's stays. */
  public List<String> notes() {
    return ofAllTables(TablePlan::notes);
  }

  /**
   * Creates or adopts the tables, and returns the main one. It looks at the catalog afresh, so a
   * table that another process creates meanwhile is adopted like any other.
   *
   * @throws TableMismatchException if a table exists and does not fit; nothing is then changed
   */
  public Table apply() {
    if (events != null || !doubling.isEmpty()) {
      // Neither table may change unless both fit.
      plan(pipeline, catalog).requireFit();
    }
    if (events != null) {
      events.apply(catalog);
    }
    return main.apply(catalog);
  }

  /** Throws the {@link TableMismatchException} that {@link #apply} would, and changes nothing. */
  public void requireFit() {
    List<String> found = differences();
    if (!found.isEmpty()) {
      throw new TableMismatchException(pipeline.table().name(), found);
    }
  }

  // Two new tables may need the same namespace.
  private List<String> ofAllTables(Function<TablePlan, List<String>> sentences) {
    return Stream.concat(Stream.of(main), Stream.ofNullable(events))
        .map(sentences)
        .flatMap(List::stream)
        .distinct()
        .toList();
  }
}
