package io.tidewater.operators.format.internal.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.text.TextParser;
import io.tidewater.operators.format.internal.text.ValueRule;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/** Checks and tokenizes the values of a row, as its columns' options say. */
final class ColumnRules {
  private final RowLayout layout;
  private final int[] checked;
  private final List<ValueRule> rules;
  private final int[] tokenized;
  private final @Nullable Tokens tokens;

  ColumnRules(RowShape shape, RowLayout layout) {
    List<Column> columns = shape.columns();
    columns.forEach(ColumnRules::checkOptions);
    this.layout = layout;
    this.checked =
        IntStream.range(0, columns.size())
            .filter(i -> ValueRule.isSetIn(columns.get(i).options()))
            .toArray();
    this.rules = IntStream.of(checked).mapToObj(i -> new ValueRule(columns.get(i))).toList();
    this.tokenized =
        IntStream.range(0, columns.size())
            .filter(i -> columns.get(i).options().tokenized())
            .toArray();
    this.tokens = tokenized.length == 0 ? null : new Tokens(shape.privacy().secret());
  }

  void check(GenericRowData row) throws BadValueException {
    for (int i = 0; i < checked.length; i++) {
      Object value = row.getField(checked[i]);
      if (value != null) {
        try {
          rules.get(i).check(value);
        } catch (BadValueException e) {
          throw e.at(layout.describe(checked[i]));
        }
      }
    }
  }

  void tokenize(GenericRowData row) {
    if (tokens == null) {
      return;
    }
    for (int position : tokenized) {
      if (row.getField(position) instanceof StringData clear) {
        row.setField(position, StringData.fromBytes(tokens.of(clear.toBytes()).getBytes(UTF_8)));
      }
    }
  }

  private static void checkOptions(Column column) {
    try {
      if (!column.options().equals(ColumnOptions.NONE)) {
        TextParser.checkOptions(column);
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("Column " + column.name() + ": " + e.getMessage(), e);
    }
  }
}
