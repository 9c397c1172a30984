package io.tidewater.operators.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KeyReader;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.decode.UnavailableException;
import java.io.IOException;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Kafka key that is JSON: an object with the key columns at their {@code from} paths or
 * under their names, or the bare value of the only key column.
 */
final class JsonKeyReader implements KeyReader {
  private final Encoding.Reader encoding;
  private final JsonInput input;
  private final RowReader byPath;
  private final RowReader byName;
  private final @Nullable ScalarReader bare;

  JsonKeyReader(List<Column> key, Encoding.Reader encoding, JsonInput input) {
    this.encoding = encoding;
    this.input = input;
    this.byPath = reader(key);
    this.byName = reader(key.stream().map(each -> Column.of(each.name(), each.type())).toList());
    this.bare = key.size() == 1 ? new ScalarReader(key.get(0).type(), 0) : null;
  }

  @Override
  public GenericRowData read(byte[] bytes) throws BadValueException, UnavailableException {
    Payload key = encoding.read(bytes);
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

  private GenericRowData readBareOrByPath(JsonParser parser, boolean hasSchema)
      throws IOException, BadValueException {
    JsonToken token = parser.currentToken();
    return bare != null && token.isScalarValue() && token != JsonToken.VALUE_NULL
        ? GenericRowData.of(bare.read(parser, hasSchema))
        : byPath.read(parser, hasSchema);
  }

  private static RowReader reader(List<Column> columns) {
    return new RowReader(columns, column -> true, columns.size(), UnknownFields.IGNORE, null);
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
