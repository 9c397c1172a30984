package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.protobuf.ProtobufEncodings;
import io.tidewater.sinks.catalog.Catalogs;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to make a pipeline's tables ready: creating them, or adopting those that exist. A
 * rollup has an events table beside its main one, and a history a table of changes.
 */
public final class TableSetup {
  private static final String REBUILT = "tidewater.rebuilt";

  private final Pipeline pipeline;
  private final Catalog catalog;
  private final Redefinition redefinition;
  private final TablePlan main;
  private final @Nullable TablePlan events;

  /** Differences that no one table shows. */
  private final List<String> crossed;

  private TableSetup(Pipeline pipeline, Catalog catalog, Redefinition redefinition) {
    this.pipeline = pipeline;
    this.catalog = catalog;
    this.redefinition = redefinition;
    this.main = TablePlan.of(wantedOutput(pipeline, catalog), redefinition, "", catalog);
    String label =
        "%s table %s: "
            .formatted(
                pipeline.target().rowsTable().role().word(), pipeline.target().rowsTable().name());
    this.events =
        pipeline.target().isDerived()
            ? TablePlan.of(WantedTable.ofRows(pipeline), redefinition, label, catalog)
            : null;
    this.crossed =
        Stream.of(
                StockSinkRows.differences(pipeline, catalog).stream(),
                RecordedHistory.lostChanges(pipeline, catalog).stream(),
                FlattenedOrder.differences(pipeline, catalog).stream(),
                ProtobufEncodings.differences(pipeline, catalog).stream())
            .flatMap(Function.identity())
            .toList();
  }

  /** Compares the pipeline with what the catalog holds, and changes nothing. */
  public static TableSetup plan(Pipeline pipeline, Catalog catalog) {
    return plan(pipeline, catalog, Redefinition.REFUSED);
  }

  /** The same, with a choice about a rollup's aggregates. */
  public static TableSetup plan(Pipeline pipeline, Catalog catalog, Redefinition redefinition) {
    return new TableSetup(pipeline, catalog, redefinition);
  }

  /**
   * The schema of the table that the pipeline is named for, as {@link #rowSchema} is that of its
   * decoded rows.
   */
  public static Schema outputSchema(Pipeline pipeline) {
    return WantedTable.ofOutput(pipeline).schema();
  }

  /** The columns that identify a row of that table; none if rows are only appended. */
  public static List<String> outputKey(Pipeline pipeline) {
    return WantedTable.ofOutput(pipeline).key();
  }

  /** Whether a pipeline has created or adopted the table. */
  public static boolean isOfPipeline(Table table) {
    return LayoutChange.isRecorded(table);
  }

  /** Whether a rollup or a history was made after its table of decoded rows had some. */
  public static boolean isRebuilt(Table output) {
    return output.properties().containsKey(REBUILT);
  }

  /**
   * The schema of the pipeline's decoded rows, in row order. Key columns are required and are the
   * identifier fields. An adopted table has field ids of its own: match by name.
   */
  public static Schema rowSchema(Pipeline pipeline) {
    return WantedTable.ofRows(pipeline).schema();
  }

  /** Why the existing tables do not fit; empty if they fit, or if there are none. */
  public List<String> differences() {
    return Stream.concat(ofAllTables(TablePlan::differences).stream(), crossed.stream()).toList();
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
    if (events != null || !crossed.isEmpty()) {
      // Neither table may change unless both fit.
      plan(pipeline, catalog, redefinition).requireFit();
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
      throw new TableMismatchException(pipeline.target().table().name(), found);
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

  private static WantedTable wantedOutput(Pipeline pipeline, Catalog catalog) {
    WantedTable wanted = WantedTable.ofOutput(pipeline);
    if (pipeline.target().rows().keepsEveryChange()
        && pipeline.target().table().formatVersion() == null
        && Catalogs.find(catalog, pipeline.target().table().name()).isEmpty()) {
      // A history must be able to hold every column that its changes may gain.
      wanted =
          Catalogs.find(catalog, pipeline.target().rowsTable().name())
              .map(TableUtil::formatVersion)
              .filter(version -> version == 3)
              .map(wanted::inFormat)
              .orElse(wanted);
    }
    boolean isRebuilt =
        pipeline.target().isDerived()
            && Catalogs.find(catalog, pipeline.target().table().name())
                .filter(LayoutChange::isRecorded)
                .isEmpty()
            && Catalogs.find(catalog, pipeline.target().rowsTable().name())
                .map(Table::currentSnapshot)
                .isPresent();
    return isRebuilt ? wanted.with(REBUILT, "true") : wanted;
  }
}
