package io.tidewater.jobs.table;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.retry.Retry;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;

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
    return Retry.onConflict(ADOPTION_ATTEMPTS).get(() -> applyOnce(catalog));
  }

  private Table applyOnce(Catalog catalog) {
    Table table = load(wanted, catalog).orElseGet(() -> new NewTable(wanted).createOrLoad(catalog));
    Adoption adoption = new Adoption(wanted, table, redefinition);
    List<String> found = adoption.differences();
    if (!found.isEmpty()) {
      throw new TableMismatchException(wanted.settings().name(), found);
    }
    adoption.commit();
    return table;
  }

  private static List<String> labelled(String label, List<String> sentences) {
    return sentences.stream().map(sentence -> label + sentence).toList();
  }

  private static Optional<Table> load(WantedTable wanted, Catalog catalog) {
    return Catalogs.find(catalog, wanted.settings().name());
  }
}
