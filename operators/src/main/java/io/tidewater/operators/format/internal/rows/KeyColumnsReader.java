package io.tidewater.operators.format.internal.rows;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Kafka key that is JSON: an object with the key columns at their {@code from} paths or
 * under their names, or the bare value of the only key column.
 */
final class KeyColumnsReader {
  private final RowInput input;
  private final RowReader byPath;
  private final RowReader byName;
  private final @Nullable ScalarReader bare;

  /** The other columns are not read, but their fields must not pass for a key column's. */
  KeyColumnsReader(List<Column> key, List<Column> others, RowInput input, Tolerance tolerance) {
    this.input = input;
    this.byPath = reader(key, others, tolerance);
    this.byName = reader(named(key), named(others), tolerance);
    this.bare =
        key.size() == 1
            ? new ScalarReader(key.get(0).type(), key.get(0).options(), tolerance, 0)
            : null;
  }

  /** The key columns in their order, with null for those that the key does not hold. */
  GenericRowData read(Payload key) throws BadValueException {
    GenericRowData atPaths;
    try {
      atPaths = input.read(key, this::readBareOrByPath);
    } catch (BadValueException fault) {
      return readByNameInstead(key, fault);
    }
    if (isComplete(atPaths)) {
      return atPaths;
    }
    GenericRowData named = input.read(key, byName);
    if (!isComplete(named)) {
      for (int i = 0; i < named.getArity(); i++) {
        if (!atPaths.isNullAt(i)) {
          named.setField(i, atPaths.getField(i));
        }
      }
    }
    return named;
  }

  // A key that goes by names may have a scalar where a path expects an object.
  private GenericRowData readByNameInstead(Payload key, BadValueException fault)
      throws BadValueException {
    GenericRowData named;
    try {
      named = input.read(key, byName);
    } catch (BadValueException e) {
      throw fault;
    }
    if (!isComplete(named)) {
      throw fault;
    }
    return named;
  }

  private GenericRowData readBareOrByPath(ValueCursor cursor, boolean hasSchema)
      throws IOException, BadValueException {
    JsonToken token = cursor.token();
    return bare != null && token.isScalarValue() && token != JsonToken.VALUE_NULL
        ? GenericRowData.of(bare.read(cursor, hasSchema))
        : byPath.read(cursor, hasSchema);
  }

  private static List<Column> named(List<Column> columns) {
    return columns.stream()
        .map(each -> Column.of(each.name(), each.type()).with(each.options()))
        .toList();
  }

  private static RowReader reader(List<Column> key, List<Column> others, Tolerance tolerance) {
    List<Column> all = Stream.concat(key.stream(), others.stream()).toList();
    return new RowReader(
        all,
        key::contains,
        key.size(),
        UnknownFields.IGNORE,
        null,
        HiddenFields.NOTHING,
        new MisfitPolicy(column -> tolerance, false));
  }

  private static boolean isComplete(GenericRowData row) {
    for (int i = 0; i < row.getArity(); i++) {
      if (row.isNullAt(i)) {
        return false;
      }
    }
    return true;
  }
}
