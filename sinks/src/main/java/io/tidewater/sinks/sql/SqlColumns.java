package io.tidewater.sinks.sql;

import io.tidewater.sinks.internal.schema.RowTypes;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * The types and the values of a table's columns in Flink SQL. A {@code uuid} is its text, a {@code
 * variant} its JSON, and a {@code time} a timestamp on 1970-01-01, because Flink's {@code TIME}
 * holds only milliseconds.
 */
@Internal
public final class SqlColumns {
  private SqlColumns() {}

  /**
   * The type of a table's rows in a query.
   *
   * @throws IllegalArgumentException if SQL has no type for a column
   */
  public static RowType toSql(Schema columns) {
    return TypeMapping.toSql(columns);
  }

  /** Turns the rows of a source of changes into rows of {@link #toSql(Schema)}. */
  public static DataStream<RowData> toSql(DataStream<RowData> rows, Schema columns) {
    return toSql(rows, columns, toSql(columns));
  }

  /** The same, into a type that names some of the columns. It adds no operator without need. */
  static DataStream<RowData> toSql(DataStream<RowData> rows, Schema columns, RowType type) {
    return ValuesToSql.of(columns, type) == ValuesToSql.SAME
        ? rows
        : rows.map(new Converting(() -> ValuesToSql.of(columns, type)), InternalTypeInfo.of(type))
            .name("Convert to SQL's types");
  }

  /**
   * The columns that store a query's rows. All are optional, and so are their parts.
   *
   * @throws IllegalArgumentException if Iceberg has no type for a column
   */
  public static Schema fromSql(RowType type) {
    return fromSql(type, Map.of());
  }

  /**
   * The same, but some columns keep the types that they had in a table.
   *
   * @param passedOn that type, by the name of each column that the query only passes on
   */
  public static Schema fromSql(RowType type, Map<String, Type> passedOn) {
    return TypeMapping.fromSql(type, passedOn);
  }

  /**
   * Turns a query's rows into the sink's rows of {@link #fromSql(RowType)}, and keeps their kinds.
   */
  public static DataStream<RowData> fromSql(DataStream<RowData> rows, RowType type) {
    return fromSql(rows, type, fromSql(type));
  }

  /**
   * The same, into the sink's rows of these columns, which are matched by name.
   *
   * @throws IllegalArgumentException if a column cannot hold the query's type
   */
  public static SingleOutputStreamOperator<RowData> fromSql(
      DataStream<RowData> rows, RowType type, Schema columns) {
    var unused = ValuesFromSql.of(type, columns);
    return rows.map(
            new Converting(() -> ValuesFromSql.of(type, columns)),
            InternalTypeInfo.of(RowTypes.rowType(columns)))
        .name("Convert to the table's types");
  }

  private static final class Converting implements MapFunction<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final SerializableSupplier<UnaryOperator<Object>> maker;
    private transient @Nullable UnaryOperator<Object> conversion;

    Converting(SerializableSupplier<UnaryOperator<Object>> maker) {
      this.maker = maker;
    }

    @Override
    public RowData map(RowData row) {
      if (conversion == null) {
        conversion = maker.get();
      }
      RowData converted = (RowData) conversion.apply(row);
      converted.setRowKind(row.getRowKind());
      return converted;
    }
  }
}
