package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.Pipeline;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.types.Types.NestedField;

/** What it takes to make a pipeline's table ready: creating it, or adopting one that exists. */
public final class TableSetup {
  private static final int ADOPTION_ATTEMPTS = 5;

  private final Pipeline pipeline;
  private final Catalog catalog;
  private final NewTable newTable;
  private final List<String> differences;
  private final List<String> changes;
  private final List<String> notes;

  private TableSetup(Pipeline pipeline, Catalog catalog) {
    this.pipeline = pipeline;
    this.catalog = catalog;
    this.newTable = new NewTable(pipeline);
    Optional<Adoption> adoption = load().map(table -> new Adoption(pipeline, table));
    this.differences = adoption.map(Adoption::differences).orElse(List.of());
    this.notes = adoption.map(Adoption::notes).orElse(List.of());
    this.changes =
        differences.isEmpty()
            ? adoption.map(Adoption::changes).orElseGet(() -> newTable.changes(catalog))
            : List.of();
  }

  /** Compares the pipeline with what the catalog holds, and changes nothing. */
  public static TableSetup plan(Pipeline pipeline, Catalog catalog) {
    return new TableSetup(pipeline, catalog);
  }

  /**
   * The schema of the pipeline's rows, in row order. Key columns are required and are the
   * identifier fields. An adopted table has field ids of its own: match by name.
   */
  public static Schema rowSchema(Pipeline pipeline) {
    return new NewTable(pipeline).schema();
  }

  /** The top-level columns of a table that may not be null. */
  public static Set<String> requiredColumns(Table table) {
    return table.schema().columns().stream()
        .filter(NestedField::isRequired)
        .map(NestedField::name)
        .collect(Collectors.toUnmodifiableSet());
  }

  /** Why the existing table does not fit; empty if it fits, or if there is none. */
  public List<String> differences() {
    return differences;
  }

  /** What {@link #apply} would do; empty if the table is ready, or does not fit. */
  public List<String> changes() {
    return changes;
  }

  /** Where the existing table's layout is not the file's. The table's stays. */
  public List<String> notes() {
    return notes;
  }

  /**
   * Creates or adopts the table. It looks at the catalog afresh, so a table that another process
   * creates meanwhile is adopted like any other.
   *
   * @throws TableMismatchException if the table exists and does not fit; nothing is then changed
   */
  public Table apply() {
    for (int attempt = 1; ; attempt++) {
      Table table = load().orElseGet(() -> newTable.createOrLoad(catalog));
      Adoption adoption = new Adoption(pipeline, table);
      List<String> found = adoption.differences();
      if (!found.isEmpty()) {
        throw new TableMismatchException(pipeline.table().name(), found);
      }
      try {
        adoption.commit();
        return table;
      } catch (CommitFailedException e) {
        if (attempt == ADOPTION_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /** Throws the {@link TableMismatchException} that {@link #apply} would, and changes nothing. */
  public void requireFit() {
    List<String> found = differences();
    if (!found.isEmpty()) {
      throw new TableMismatchException(pipeline.table().name(), found);
    }
  }

  private Optional<Table> load() {
    try {
      return Optional.of(catalog.loadTable(newTable.identifier()));
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    }
  }
}
