package io.tidewater.operators.format.internal.rows;

import io.tidewater.operators.decode.Decoded;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** The place in a row of the columns that only expressions read. */
record UnstoredColumns(int first, int count) {
  Decoded removeFrom(Decoded decoded) {
    if (count == 0) {
      return decoded;
    } else if (decoded instanceof Decoded.Row row) {
      return new Decoded.Row(
          removeFrom(row.row()),
          row.eventTime(),
          row.schema(),
          row.unchanged(),
          row.hasMisfit(),
          row.absent());
    }
    return decoded instanceof Decoded.Truncate truncate
        ? new Decoded.Truncate(removeFrom(truncate.version()))
        : decoded;
  }

  private RowData removeFrom(RowData whole) {
    GenericRowData from = (GenericRowData) whole;
    GenericRowData row = new GenericRowData(from.getRowKind(), from.getArity() - count);
    for (int i = 0; i < row.getArity(); i++) {
      row.setField(i, from.getField(i < first ? i : i + count));
    }
    return row;
  }
}
