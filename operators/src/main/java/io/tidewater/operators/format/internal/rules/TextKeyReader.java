package io.tidewater.operators.format.internal.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.format.internal.registry.SchemaFrame;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import io.tidewater.operators.format.internal.text.TextParser;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;

/** Reads a Kafka key that is plain text. */
final class TextKeyReader implements KeyReader {
  private final StrictUtf8 utf8 = new StrictUtf8();
  private final List<TextParser> columns;

  TextKeyReader(List<Column> keyColumns) {
    this.columns = keyColumns.stream().map(TextParser::of).toList();
  }

  @Override
  public GenericRowData read(byte[] key, KafkaRecord record) throws BadValueException {
    if (SchemaFrame.isInHeaders(record, SchemaRole.KEY)
        || (key.length > Integer.BYTES && key[0] == 0)) {
      // As text it would match no row, and the delete would be lost.
      throw new BadValueException(
          "it is not text, but looks like a key with a schema; set source.key-format to avro, json-schema or protobuf");
    }
    if (columns.size() != 1) {
      throw new BadValueException(
          "text cannot hold " + columns.size() + " key columns; set source.key-format to json");
    }
    int valid = utf8.validLength(key);
    if (valid < key.length) {
      throw new BadValueException("invalid UTF-8 at byte " + valid);
    }
    return GenericRowData.of(columns.get(0).parse(new String(key, UTF_8)));
  }
}
