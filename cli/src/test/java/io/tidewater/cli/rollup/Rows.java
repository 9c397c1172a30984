package io.tidewater.cli.rollup;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.TestPipeline;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows as lines of text, which are easy to compare and to read in a failure. */
final class Rows {
  private Rows() {}

  /** These columns of the table, sorted. */
  static List<String> of(TestPipeline pipeline, String... columns) {
    return pipeline.rows().stream()
        .map(row -> line(Arrays.stream(columns).map(column -> value(row, column)).toArray()))
        .sorted()
        .toList();
  }

  static String line(@Nullable Object... values) {
    return Arrays.stream(values)
        .map(
            value ->
                value instanceof BigDecimal number
                    ? number.stripTrailingZeros().toPlainString()
                    : String.valueOf(value))
        .collect(joining(" "));
  }

  private static Object value(JsonNode row, String column) {
    JsonNode value = row.required(column);
    if (column.startsWith("window_")) {
      return Instant.parse(value.asText());
    }
    return value.isNumber() ? value.decimalValue() : value.asText();
  }
}
