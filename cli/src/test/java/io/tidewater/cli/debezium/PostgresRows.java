package io.tidewater.cli.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Compares what {@code scan} prints with what the database's own driver reads. */
final class PostgresRows {
  private PostgresRows() {}

  static void assertEqual(List<JsonNode> scanned, Postgres postgres, String table)
      throws SQLException {
    Map<String, String> types = new LinkedHashMap<>();
    Map<Integer, Map<String, @Nullable Object>> expected = new TreeMap<>();
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SELECT * FROM " + table)) {
      for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
        types.put(rows.getMetaData().getColumnName(i), rows.getMetaData().getColumnTypeName(i));
      }
      while (rows.next()) {
        Map<String, @Nullable Object> row = new LinkedHashMap<>();
        for (Map.Entry<String, String> column : types.entrySet()) {
          row.put(column.getKey(), selected(rows, column.getKey(), column.getValue()));
        }
        expected.put(rows.getInt("id"), row);
      }
    }

    assertThat(scanned.stream().map(row -> row.required("id").intValue()))
        .as("the keys of %s", table)
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(expected.keySet());
    for (JsonNode row : scanned) {
      int key = row.required("id").intValue();
      assertThat(row.propertyStream().map(Map.Entry::getKey).filter(name -> !name.startsWith("_")))
          .containsExactlyElementsOf(types.keySet());
      types.forEach(
          (column, type) ->
              assertThat(printed(row.required(column), type))
                  .as("%s of row %d in %s", column, key, table)
                  .isEqualTo(expected.get(key).get(column)));
    }
  }

  private static @Nullable Object selected(ResultSet row, String column, String type)
      throws SQLException {
    if (row.getObject(column) == null) {
      return null;
    }
    return switch (type) {
      case "int2", "int4", "int8", "numeric" -> exact(row.getBigDecimal(column));
      case "bool", "float4", "float8" -> row.getObject(column);
      case "date" -> row.getObject(column, LocalDate.class);
      case "time" -> row.getObject(column, LocalTime.class);
      case "timestamp" -> row.getObject(column, LocalDateTime.class);
      case "timestamptz" -> row.getObject(column, OffsetDateTime.class).toInstant();
      case "bytea" -> Base64.getEncoder().encodeToString(row.getBytes(column));
      case "_text", "_int4" -> Arrays.asList((Object[]) row.getArray(column).getArray());
      default -> row.getString(column);
    };
  }

  private static @Nullable Object printed(JsonNode value, String type) {
    if (value.isNull()) {
      return null;
    }
    return switch (type) {
      case "int2", "int4", "int8", "numeric" ->
          value.isNumber() ? exact(value.decimalValue()) : value;
      case "bool" -> value.isBoolean() ? value.booleanValue() : value;
      case "float4" -> Float.valueOf(value.asText());
      case "float8" -> Double.valueOf(value.asText());
      case "date" -> LocalDate.parse(value.asText());
      case "time" -> LocalTime.parse(value.asText());
      case "timestamp" -> LocalDateTime.parse(value.asText());
      case "timestamptz" -> OffsetDateTime.parse(value.asText()).toInstant();
      case "_text", "_int4" -> value.isArray() ? elements(value) : value;
      default -> value.isTextual() ? value.textValue() : value;
    };
  }

  private static List<@Nullable Object> elements(JsonNode array) {
    List<@Nullable Object> elements = new ArrayList<>();
    for (JsonNode element : array) {
      elements.add(element.isNumber() ? element.numberValue() : element.textValue());
    }
    return elements;
  }

  private static BigDecimal exact(BigDecimal number) {
    return number.stripTrailingZeros();
  }
}
