package io.tidewater.streams.internal.table;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.ForwardingFormat;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.SerializableFunction;

/**
 * Makes a dead letter of a row that the table could not take: one that lacks {@link
 * RequiredValues}, or whose partition value Iceberg could not commit. Truncating rounds down, which
 * can take a negative decimal past its type's digits: -99.99 becomes -100.00.
 */
public final class RowGuard implements Serializable {
  private static final long serialVersionUID = 1L;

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

  private final List<Truncated> columns = new ArrayList<>();

  private final RequiredValues required;

  private RowGuard(Schema rows) {
    this.required = new RequiredValues(rows);
  }

  /** For rows of these columns, which have the table's field ids. */
  @SuppressWarnings("unchecked") // Bound to a decimal, truncate takes and gives decimals.
  public static RowGuard of(PartitionSpec spec, Schema rows) {
    RowGuard guard = new RowGuard(rows);
    for (PartitionField field : spec.fields()) {
      NestedField column = rows.asStruct().field(field.sourceId());
      if (column != null
          && column.type() instanceof Types.DecimalType type
          && field.transform().toString().startsWith("truncate")) {
        guard.columns.add(
            new Truncated(
                column.name(),
                rows.columns().indexOf(column),
                type,
                (SerializableFunction<BigDecimal, BigDecimal>) field.transform().bind(type)));
      }
    }
    return guard;
  }

  /** Guards the format's rows of the declared schema. */
  public RecordFormat around(RecordFormat format) {
    return columns.isEmpty() && !required.hasNested() ? format : new Guarded(format, this);
  }

  public void check(Decoded.Row row) throws BadValueException {
    required.check(row);
    checkPartition(row.row());
  }

  public void checkPartition(RowData row) throws BadValueException {
    for (Truncated column : columns) {
      if (row.getRowKind() != RowKind.DELETE && column.overflows(row)) {
        throw new BadValueException(
            column.name
                + ": truncated to its partition, it has too many digits for a "
                + column.type);
      }
    }
  }

  private record Guarded(RecordFormat format, RowGuard guard) implements ForwardingFormat {
    @Override
    public Decoder newDecoder() {
      Decoder decoder = format.newDecoder();
      Function<Decoded.Row, Decoded> checked = this::checked;
      return record -> decoder.decode(record).mapRows(checked);
    }

    private Decoded checked(Decoded.Row row) {
      try {
        if (row.schema() == Decoded.DECLARED_SCHEMA) {
          guard.check(row);
        }
        return row;
      } catch (BadValueException e) {
        return new Decoded.Dead(e.reason());
      }
    }
  }
}
