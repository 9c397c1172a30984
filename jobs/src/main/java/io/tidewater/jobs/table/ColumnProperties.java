package io.tidewater.jobs.table;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Iceberg's table properties for a single column, such as {@code write.metadata.metrics.column.id}.
 */
final class ColumnProperties {
  private static final Pattern NAME =
      Pattern.compile("write\\.(?:metadata|parquet)\\.[a-z-]+\\.column\\.(.*)");

  private ColumnProperties() {}

  /** The properties of the whole table, and those of the columns that pass the test. */
  static Map<String, String> keep(Map<String, String> properties, Predicate<String> columns) {
    Map<String, String> kept = new HashMap<>();
    properties.forEach(
        (name, value) -> {
          Matcher ofColumn = NAME.matcher(name);
          if (!ofColumn.matches() || columns.test(ofColumn.group(1))) {
            kept.put(name, value);
          }
        });
    return Map.copyOf(kept);
  }
}
