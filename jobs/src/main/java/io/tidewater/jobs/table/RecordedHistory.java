package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.HistoryKind;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.TableRole;
import io.tidewater.jobs.pipeline.TargetTable;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.sinks.History;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.model.LongProperty;
import io.tidewater.streams.internal.table.KeyAndOrder;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * The table property that says what a history's rows mean. Tables hold this text, so its form must
 * not change.
 */
final class RecordedHistory {
  static final String PROPERTY = "tidewater.history";

  private RecordedHistory() {}

  static String describe(RowShape changes, HistoryKind history) {
    return "event-time %s; track %s"
        .formatted(
            KeyAndOrder.encode(List.of(changes.eventTime())),
            history.track().isEmpty()
                ? "all columns"
                : KeyAndOrder.encode(history.track().stream().sorted().toList()));
  }

  static Optional<String> difference(@Nullable String wanted, Table table) {
    String recorded = LongProperty.read(table.properties(), PROPERTY);
    if (recorded.isEmpty()) {
      // Rows that no change accounts for would be removed.
      return wanted == null || table.currentSnapshot() == null
          ? Optional.empty()
          : Optional.of(
              "the table has rows that this history did not make; choose a new table.name, and bring them in with `tidewater backfill --source-table`");
    }
    if (recorded.equals(wanted)) {
      return Optional.empty();
    }
    return Optional.of(
        "the table holds the history ["
            + recorded
            + "], "
            + (wanted == null
                ? "not rows of another kind; name another table"
                : "but the file has ["
                    + wanted
                    + "]; to track other columns, choose a new table.name and keep the same history.changes-table, from which the new table is then rebuilt"));
  }

  /** A sentence, if the history was worked out from another table of changes than the file's. */
  static Optional<String> lostChanges(Pipeline pipeline, Catalog catalog) {
    TargetTable rows = pipeline.target().rowsTable();
    if (rows.role() != TableRole.CHANGES) {
      return Optional.empty();
    }
    Optional<Table> changes = Catalogs.find(catalog, rows.name());
    return Catalogs.find(catalog, pipeline.target().table().name())
        .filter(history -> !History.mayFollow(Staging.view(history), changes.orElse(null)))
        .map(
            history ->
                "the history was not computed from history.changes-table "
                    + rows.name()
                    + ", and would lose its rows; name the table that has its changes, or choose a new table.name");
  }
}
