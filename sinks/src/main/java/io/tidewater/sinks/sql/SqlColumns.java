package io.tidewater.sinks.sql;

import io.tidewater.sinks.internal.schema.RowTypes;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The types and the values of a table's columns in Flink SQL. */
@Internal
public final class SqlColumns {
  private SqlColumns() {}

  /** The type of a table's rows in a query. */
  public static RowType toSql(Schema columns) {
    return FlinkSchemaUtil.convert(RowTypes.withTimeAsLong(columns));
  }

  /** Turns the rows of a source of changes into rows of {@link #toSql}. */
  public static DataStream<RowData> toSql(DataStream<RowData> rows, Schema columns) {
    return rows;
  }

  /** The columns that store a query's rows. All are optional. */
  public static Schema fromSql(RowType type) {
    Schema columns =
        FlinkSchemaUtil.convert(
            ResolvedSchema.physical(
                type.getFieldNames(), type.getChildren().stream().map(DataTypes::of).toList()));
    return new Schema(columns.columns().stream().map(NestedField::asOptional).toList());
  }

  /** Turns a query's rows into the sink's rows of {@link #fromSql}, and keeps their kinds. */
  public static DataStream<RowData> fromSql(DataStream<RowData> rows, RowType type) {
    return rows.map(new Storing(type), InternalTypeInfo.of(RowTypes.rowType(fromSql(type))))
        .name("Convert to the table's types");
  }

  private static final class Storing implements MapFunction<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final RowType type;
    private transient @Nullable UnaryOperator<Object> conversion;

    Storing(RowType type) {
      this.type = type;
    }

    @Override
    public RowData map(RowData row) {
      if (conversion == null) {
        conversion = stored(type);
      }
      RowData stored = (RowData) conversion.apply(row);
      stored.setRowKind(row.getRowKind());
      return stored;
    }
  }

  /** Nested values are unpacked, since their bytes depend on the precision of what they hold. */
  private static UnaryOperator<Object> stored(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case TINYINT, SMALLINT -> value -> ((Number) value).intValue();
      case TIME_WITHOUT_TIME_ZONE -> value -> 1000L * (Integer) value;
      case ROW -> storedRow((RowType) type);
      case ARRAY -> storedArray(((ArrayType) type).getElementType());
      default -> value -> value;
    };
  }

  private static UnaryOperator<Object> storedRow(RowType type) {
    List<UnaryOperator<Object>> fields =
        type.getChildren().stream().map(SqlColumns::stored).toList();
    RowData.FieldGetter[] getters = new RowData.FieldGetter[fields.size()];
    Arrays.setAll(getters, i -> RowData.createFieldGetter(type.getTypeAt(i).copy(true), i));
    return value -> {
      GenericRowData row = new GenericRowData(getters.length);
      for (int i = 0; i < getters.length; i++) {
        Object field = getters[i].getFieldOrNull((RowData) value);
        row.setField(i, field == null ? null : fields.get(i).apply(field));
      }
      return row;
    };
  }

  private static UnaryOperator<Object> storedArray(LogicalType element) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(element.copy(true));
    UnaryOperator<Object> conversion = stored(element);
    return value -> {
      @Nullable Object[] elements = new Object[((ArrayData) value).size()];
      for (int i = 0; i < elements.length; i++) {
        Object each = getter.getElementOrNull((ArrayData) value, i);
        elements[i] = each == null ? null : conversion.apply(each);
      }
      return new GenericArrayData(elements);
    };
  }
}
