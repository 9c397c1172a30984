package io.tidewater.jobs;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RecordFormat;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SerializableFunction;

/**
 * Makes a dead letter of a row whose partition value Iceberg could not commit. Truncating rounds
 * down, which can take a negative decimal past its type's digits: -99.99 becomes -100.00.
 */
record PartitionGuard(RecordFormat format, List<Truncated> columns) implements RecordFormat {

  private record Truncated(
      String name,
      int position,
      Types.DecimalType type,
      SerializableFunction<BigDecimal, BigDecimal> transform)
      implements Serializable {

    boolean overflows(RowData row) {
      return !row.isNullAt(position)
          && transform
                  .apply(row.getDecimal(position, type.precision(), type.scale()).toBigDecimal())
                  .precision()
              > type.precision();
    }
  }

  @SuppressWarnings("unchecked") // Bound to a decimal, truncate takes and gives decimals.
  static RecordFormat around(RecordFormat format, PartitionSpec spec) {
    List<Truncated> columns = new ArrayList<>();
    for (PartitionField field : spec.fields()) {
      Types.NestedField column = spec.schema().asStruct().field(field.sourceId());
      if (column != null
          && column.type() instanceof Types.DecimalType type
          && field.transform().toString().startsWith("truncate")) {
        columns.add(
            new Truncated(
                column.name(),
                format.rowType().getFieldIndex(column.name()),
                type,
                (SerializableFunction<BigDecimal, BigDecimal>) field.transform().bind(type)));
      }
    }
    return columns.isEmpty() ? format : new PartitionGuard(format, columns);
  }

  @Override
  public RowType rowType() {
    return format.rowType();
  }

  @Override
  public Decoder newDecoder() {
    Decoder decoder = format.newDecoder();
    return record -> {
      Decoded decoded = decoder.decode(record);
      if (decoded instanceof Decoded.Row row && row.row().getRowKind() != RowKind.DELETE) {
        for (Truncated column : columns) {
          if (column.overflows(row.row())) {
            return new Decoded.Dead(
                column.name
                    + ": truncated to its partition, it has too many digits for a "
                    + column.type);
          }
        }
      }
      return decoded;
    };
  }
}
