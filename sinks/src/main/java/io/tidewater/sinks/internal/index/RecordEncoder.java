package io.tidewater.sinks.internal.index;

import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;

/** A {@link KeyEncoder} for Iceberg's generic records. For use by one thread. */
public final class RecordEncoder {
  private final int[] positions;
  private final List<UnaryOperator<Object>> converters;
  private final KeyEncoder encoder;
  private final GenericRowData row;

  public RecordEncoder(Schema schema, List<String> names) {
    this.positions = names.stream().mapToInt(name -> SinkLayout.position(schema, name)).toArray();
    List<NestedField> fields = Arrays.stream(positions).mapToObj(schema.columns()::get).toList();
    this.converters = fields.stream().map(field -> ColumnReader.converter(field.type())).toList();
    this.encoder = new KeyEncoder(new Schema(fields), names);
    this.row = new GenericRowData(positions.length);
  }

  public byte[] encode(Record record) {
    for (int i = 0; i < positions.length; i++) {
      Object value = record.get(positions[i]);
      row.setField(i, value == null ? null : converters.get(i).apply(value));
    }
    return encoder.encode(row);
  }
}
