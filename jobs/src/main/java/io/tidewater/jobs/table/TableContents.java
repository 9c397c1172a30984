package io.tidewater.jobs.table;

import io.tidewater.operators.rollup.Rollup;
import io.tidewater.sinks.model.LongProperty;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Table;

/**
 * What a table's rows are, as far as that decides whether an existing table can be adopted. The
 * default methods are for decoded rows.
 */
interface TableContents {
  /** Rows that were decoded from records. */
  TableContents DECODED = new TableContents() {};

  /** The table properties that record it, for a table that has these so far. */
  default Map<String, String> properties(Map<String, String> stored) {
    return Map.of();
  }

  /**
   * A sentence, if the table holds another rollup or history. That explains all else that differs.
   */
  default Optional<String> otherContents(Table table) {
    return RecordedRollup.difference(null, table.properties())
        .or(() -> RecordedHistory.difference(null, table));
  }

  /** Whether any column may be added or widened. */
  default boolean evolves(Table table, Redefinition redefinition) {
    // A stranger's table that lacks the file's columns is more likely the wrong table.
    return LayoutChange.isRecorded(table);
  }

  /** Whether it may gain columns of the user's, even if it does not evolve. */
  default boolean gainsColumns(Table table) {
    return false;
  }

  /** What else keeps the table from holding these rows. */
  default List<String> differences(Table table, SchemaFit fit, Redefinition redefinition) {
    return List.of();
  }

  /** The end of the sentence about a column that the table must not require. */
  default String whyOptional() {
    return "is often null";
  }

  /** The sentence about a table whose identifier fields are not the key. */
  default String otherIdentifiers(Set<String> identifiers, List<String> key) {
    return "the table's identifier fields are "
        + identifiers.stream().sorted().toList()
        + (key.isEmpty() ? ", but the pipeline has no key" : ", but the key is " + key);
  }

  /** A rollup's results. */
  record WindowRows(Rollup rollup) implements TableContents {
    @Override
    public Map<String, String> properties(Map<String, String> stored) {
      return LongProperty.split(RecordedRollup.PROPERTY, RecordedRollup.describe(rollup, stored));
    }

    @Override
    public Optional<String> otherContents(Table table) {
      return RecordedRollup.difference(rollup, table.properties())
          .or(() -> RecordedHistory.difference(null, table));
    }

    @Override
    public boolean evolves(Table table, Redefinition redefinition) {
      return redefinition == Redefinition.ACCEPTED;
    }

    @Override
    public boolean gainsColumns(Table table) {
      return table.properties().containsKey(RecordedRollup.PROPERTY);
    }

    @Override
    public List<String> differences(Table table, SchemaFit fit, Redefinition redefinition) {
      return redefinition == Redefinition.ACCEPTED
          ? List.of()
          : RecordedRollup.redefined(rollup, table.properties()).stream()
              .map(
                  change ->
                      "the aggregate "
                          + change
                          + ", and its column would mix the two; run `tidewater restate` over the windows that should change, or rename it")
              .toList();
    }

    @Override
    public String whyOptional() {
      return "must be optional in a rollup";
    }

    @Override
    public String otherIdentifiers(Set<String> identifiers, List<String> key) {
      return "the table has identifier fields, but a rollup's table has none";
    }
  }

  /** A history's intervals, with their {@link RecordedHistory}. */
  record IntervalRows(String description) implements TableContents {
    @Override
    public Map<String, String> properties(Map<String, String> stored) {
      return LongProperty.split(RecordedHistory.PROPERTY, description);
    }

    @Override
    public Optional<String> otherContents(Table table) {
      return RecordedRollup.difference(null, table.properties())
          .or(() -> RecordedHistory.difference(description, table));
    }

    // Elsewhere, a record without the value is a dead letter. Here it is a change already.
    @Override
    public List<String> differences(Table table, SchemaFit fit, Redefinition redefinition) {
      return fit.requiredParts().stream()
          .map(path -> path + " is required in the table, but must be optional in a history")
          .toList();
    }
  }
}
