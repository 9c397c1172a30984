package io.tidewater.sinks;

import io.tidewater.sinks.internal.schema.EvolvedColumns;
import io.tidewater.sinks.internal.schema.Projection;
import io.tidewater.sinks.internal.schema.RowTypes;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;

/** Makes the rows for a {@link Change} that names a schema of the table. For use by one thread. */
public final class EvolvedRows {
  private final Schema given;
  private final Schema columns;
  private final UnaryOperator<RowData> projection;
  private final RowDataSerializer serializer;

  /**
   * Columns are matched by field id.
   *
   * @param given the columns of the rows to arrange: the table's, or narrower
   * @param declared the sink's {@link TableSink#columns}
   * @param table the schema that the changes will name
   */
  public EvolvedRows(Schema given, Schema declared, Schema table) {
    this.given = given;
    this.columns = EvolvedColumns.of(declared, table);
    this.projection = Projection.between(given, columns);
    this.serializer = new RowDataSerializer(RowTypes.rowType(columns));
  }

  /**
   * The columns of the arranged rows: the sink's own, in their places but of the table's types, and
   * then the table's others that may be null or have a write default. So too in structs.
   */
  public Schema columns() {
    return columns;
  }

  /** The type of the arranged rows. */
  public RowType rowType() {
    return RowTypes.rowType(columns);
  }

  /** A copy of the row, of the same kind, with those columns. */
  public BinaryRowData arrange(RowData row) {
    BinaryRowData arranged = serializer.toBinaryRow(projection.apply(row)).copy();
    arranged.setRowKind(row.getRowKind());
    return arranged;
  }

  /** The write default of the given column at this position, if it has the table's type. */
  public Optional<Object> writeDefault(int givenPosition) {
    NestedField column = columns.columns().get(position(givenPosition));
    return column.writeDefault() != null
            && column.type().equals(given.columns().get(givenPosition).type())
        ? Optional.of(Projection.writeDefault(column))
        : Optional.empty();
  }

  /** Where the given column at this position is in the arranged rows. */
  public int position(int givenPosition) {
    return columns
        .columns()
        .indexOf(columns.findField(given.columns().get(givenPosition).fieldId()));
  }
}
