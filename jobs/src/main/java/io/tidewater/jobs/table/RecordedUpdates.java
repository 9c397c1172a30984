package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.UpsertKind;
import io.tidewater.streams.internal.table.KeyAndOrder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Table;

/**
 * An upsert's rows, whose table records whether they are merged from partial updates. A file that
 * has lost the option would null their columns, so it must say {@code partial: false}.
 */
public record RecordedUpdates(UpsertKind.Updates updates) implements TableContents {

  private static final String SWITCHED_AT = "tidewater.partial-switched-at";

  /** When a table last went from whole rows to partial updates, or back; empty if it never has. */
  public static Optional<Instant> switchedAt(Table table) {
    return Optional.ofNullable(table.properties().get(SWITCHED_AT)).map(Instant::parse);
  }

  @Override
  public Map<String, String> properties(Map<String, String> stored) {
    boolean isPartial = updates == UpsertKind.Updates.PARTIAL;
    if (isPartial == wasPartial(stored)) {
      return Map.of();
    }
    return stored.isEmpty()
        ? Map.of(KeyAndOrder.PARTIAL, "true")
        : Map.of(
            KeyAndOrder.PARTIAL,
            Boolean.toString(isPartial),
            SWITCHED_AT,
            Instant.now().toString());
  }

  @Override
  public List<String> differences(Table table, SchemaFit fit, Redefinition redefinition) {
    return updates == UpsertKind.Updates.UNSTATED && wasPartial(table.properties())
        ? List.of(
            "the table takes partial updates, but the file lacks upsert.partial, so each record would null the columns that it lacks; write upsert.partial: true, or false if that is meant")
        : List.of();
  }

  private static boolean wasPartial(Map<String, String> stored) {
    return Boolean.parseBoolean(stored.get(KeyAndOrder.PARTIAL));
  }
}
