package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.AggregatedColumns;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.rules.Tokens;
import io.tidewater.operators.rollup.Aggregate;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.streams.internal.table.KeyAndOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Table;

/** The table properties that tell whether new tokens would match the stored ones. */
public final class RecordedTokens {
  private static final String SECRET_CHECK = "tidewater.secret-check";
  private static final String KEYS = "tidewater.tokenized-keys";
  private static final String AGGREGATED = "tidewater.tokenized-aggregates";
  private static final int CHARACTERS = 16;

  private RecordedTokens() {}

  /** Whether Tidewater has written tokens into the table. */
  public static boolean areIn(Table table) {
    return table.properties().containsKey(SECRET_CHECK);
  }

  static Map<String, String> properties(Pipeline pipeline) {
    RowShape rows = pipeline.target().rows();
    List<String> tokenized = tokenized(rows);
    Set<String> identifying = new HashSet<>(rows.key());
    AggregatedColumns aggregated = pipeline.target().kind().aggregatedColumns();
    identifying.addAll(aggregated.groupBy());
    identifying.addAll(aggregated.dedupeBy());
    Map<String, String> properties = new HashMap<>();
    properties.put(
        KEYS, KeyAndOrder.encode(tokenized.stream().filter(identifying::contains).toList()));
    if (!tokenized.isEmpty() && !rows.privacy().secret().isEmpty()) {
      properties.put(
          SECRET_CHECK,
          new Tokens(rows.privacy().secret()).of(SECRET_CHECK).substring(0, CHARACTERS));
    }
    properties.values().removeIf(String::isEmpty);
    return properties;
  }

  /** Only a plain count is the same over values in clear and their tokens. */
  static Map<String, String> ofResults(Pipeline pipeline, Rollup rollup) {
    List<String> compared =
        tokenized(pipeline.target().rows()).stream()
            .filter(
                name ->
                    rollup.aggregates().stream()
                        .anyMatch(
                            each ->
                                each.kind() != Aggregate.Kind.COUNT && name.equals(each.column())))
            .toList();
    return compared.isEmpty() ? Map.of() : Map.of(AGGREGATED, KeyAndOrder.encode(compared));
  }

  static List<String> differences(WantedTable wanted, Table table) {
    List<String> differences = new ArrayList<>();
    String check = wanted.tokens().get(SECRET_CHECK);
    if (check != null && !check.equals(table.properties().getOrDefault(SECRET_CHECK, check))) {
      differences.add(
          "the table's tokens were made with another TIDEWATER_SECRET, so new ones would not match them; use that secret, or unset the table property "
              + SECRET_CHECK);
    }
    String stored = table.properties().getOrDefault(KEYS, "");
    String keys = wanted.tokens().getOrDefault(KEYS, "");
    if (LayoutChange.isRecorded(table) && !stored.equals(keys)) {
      differences.add(
          "the table's tokenised keys and groups are [%s], but the pipeline's are [%s], so new rows would not meet the old ones; name another table"
              .formatted(stored, keys));
    }
    String storedInputs = table.properties().getOrDefault(AGGREGATED, "");
    String inputs = wanted.tokens().getOrDefault(AGGREGATED, "");
    if (LayoutChange.isRecorded(table) && !storedInputs.equals(inputs)) {
      differences.add(
          "the table's aggregates take tokens of [%s], but privacy.tokenize gives those of [%s], so a window would mix them with values in clear; choose a new table.name and rollup.events-table"
              .formatted(storedInputs, inputs));
    }
    return differences;
  }

  private static List<String> tokenized(RowShape rows) {
    return rows.columns().stream()
        .filter(column -> column.options().tokenized())
        .map(Column::name)
        .sorted()
        .toList();
  }
}
