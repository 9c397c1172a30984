package io.tidewater.jobs.table;

import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** What it takes to make one table ready, as the catalog stood when the plan was made. */
record TablePlan(
    WantedTable wanted,
    Redefinition redefinition,
    List<String> differences,
    List<String> changes,
    List<String> notes) {
  private static final int ADOPTION_ATTEMPTS = 5;

  /** Each sentence about a table that exists begins with {@code label}. */
  static TablePlan of(
      WantedTable wanted, Redefinition redefinition, String label, Catalog catalog) {
    Adoption adoption =
        load(wanted, catalog).map(table -> new Adoption(wanted, table, redefinition)).orElse(null);
    if (adoption == null) {
      return new TablePlan(
          wanted, redefinition, List.of(), new NewTable(wanted).changes(catalog), List.of());
    }
    return new TablePlan(
        wanted,
        redefinition,
        labelled(label, adoption.differences()),
        labelled(label, adoption.changes()),
        labelled(label, adoption.notes()));
  }

  /** Creates or adopts the table, as the catalog stands now. */
  Table apply(Catalog catalog) {
    for (int attempt = 1; ; attempt++) {
      Table table =
          load(wanted, catalog).orElseGet(() -> new NewTable(wanted).createOrLoad(catalog));
      Adoption adoption = new Adoption(wanted, table, redefinition);
      List<String> found = adoption.differences();
      if (!found.isEmpty()) {
        throw new TableMismatchException(wanted.settings().name(), found);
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

  private static List<String> labelled(String label, List<String> sentences) {
    return sentences.stream().map(sentence -> label + sentence).toList();
  }

  private static Optional<Table> load(WantedTable wanted, Catalog catalog) {
    return load(new NewTable(wanted).identifier(), catalog);
  }

  static Optional<Table> load(TableIdentifier name, Catalog catalog) {
    try {
      return Optional.of(catalog.loadTable(name));
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    }
  }
}
