package io.tidewater.operators.decode;

import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Fixed;
import io.tidewater.operators.decode.ColumnType.ListOf;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import java.util.List;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BinaryType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.RowType.RowField;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.VariantType;

/**
 * The Flink types of columns. They are those that Iceberg's Flink module uses, except that a time
 * is a {@code BIGINT} of microseconds, since Flink's own holds only milliseconds.
 */
public final class FlinkTypes {

  private FlinkTypes() {}

  /** The type of rows with these columns, all nullable. */
  public static RowType rowType(List<Column> columns) {
    return new RowType(
        columns.stream().map(column -> new RowField(column.name(), of(column.type()))).toList());
  }

  private static LogicalType of(ColumnType type) {
    if (type instanceof Decimal decimal) {
      return new DecimalType(decimal.precision(), decimal.scale());
    }
    if (type instanceof Fixed fixed) {
      return new BinaryType(fixed.length());
    }
    if (type instanceof Struct struct) {
      return new RowType(
          struct.fields().stream()
              .map(field -> new RowField(field.name(), of(field.type())))
              .toList());
    }
    if (type instanceof ListOf list) {
      return new ArrayType(of(list.element()));
    }
    if (type instanceof MapOf map) {
      return new MapType(of(map.key()).copy(false), of(map.value()));
    }
    return switch ((Simple) type) {
      case BOOLEAN -> new BooleanType();
      case INT -> new IntType();
      case LONG, TIME -> new BigIntType();
      case FLOAT -> new FloatType();
      case DOUBLE -> new DoubleType();
      case DATE -> new DateType();
      case TIMESTAMP -> new TimestampType(6);
      case TIMESTAMPTZ -> new LocalZonedTimestampType(6);
      case TIMESTAMP_NS -> new TimestampType(9);
      case TIMESTAMPTZ_NS -> new LocalZonedTimestampType(9);
      case STRING -> new VarCharType(VarCharType.MAX_LENGTH);
      case UUID -> new BinaryType(16);
      case VARIANT -> new VariantType();
      case BINARY -> new VarBinaryType(VarBinaryType.MAX_LENGTH);
    };
  }
}
