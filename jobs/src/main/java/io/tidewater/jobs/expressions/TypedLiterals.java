package io.tidewater.jobs.expressions;

import io.tidewater.jobs.expressions.SqlToken.Kind;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/**
 * Reads a text that is compared with a column as a value of that column, spelt as {@code scan}
 * prints it. Flink by itself knows neither ISO times nor base64.
 */
final class TypedLiterals {
  private static final DateTimeFormatter SQL_TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSSSS", Locale.ROOT);

  private TypedLiterals() {}

  static List<SqlToken> in(List<SqlToken> tokens, List<Column> columns) throws ExpressionException {
    List<SqlToken> typed = new ArrayList<>(tokens);
    for (Comparison comparison : Comparison.in(tokens)) {
      ColumnType type = comparison.type(tokens, columns);
      for (int position : comparison.literals()) {
        SqlToken literal = tokens.get(position);
        if (type == null || literal.kind() != Kind.TEXT || comparison.operator().equals("LIKE")) {
          continue;
        }
        try {
          typed.set(position, new SqlToken(Kind.VALUE, sql(literal, type)));
        } catch (DateTimeException | IllegalArgumentException e) {
          throw new ExpressionException(
              "has a text that is not a value of column %s, which is a %s"
                  .formatted(tokens.get(comparison.from()).text(), SqlTypes.name(type)),
              "spell it as `tidewater scan` prints such values");
        }
      }
    }
    return typed;
  }

  /** In UTC. A date is its midnight. */
  static LocalDateTime timestamp(String text) {
    String full = text.contains(":") ? text.replace(' ', 'T') : text + "T00:00";
    return full.matches(".*T.*[-+Z].*")
        ? OffsetDateTime.parse(full).withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime()
        : LocalDateTime.parse(full);
  }

  private static String sql(SqlToken literal, ColumnType type) {
    String text = literal.text();
    if (type == Simple.DATE) {
      return "DATE '" + LocalDate.parse(text) + "'";
    } else if (type == Simple.TIME) {
      return sql(LocalDate.EPOCH.atTime(LocalTime.parse(text)));
    } else if (type == Simple.TIMESTAMPTZ || type == Simple.TIMESTAMPTZ_NS) {
      return "CAST(" + sql(timestamp(text)) + " AS TIMESTAMP_LTZ(9))";
    } else if (type.isTimestamp()) {
      return sql(timestamp(text));
    } else if (type == Simple.UUID) {
      return "'" + UUID.fromString(text) + "'";
    } else if (type == Simple.BINARY || type instanceof ColumnType.Fixed) {
      return "x'" + HexFormat.of().formatHex(Base64.getDecoder().decode(text)) + "'";
    }
    return literal.sql();
  }

  private static String sql(LocalDateTime time) {
    return "TIMESTAMP '" + SQL_TIME.format(time) + "'";
  }
}
