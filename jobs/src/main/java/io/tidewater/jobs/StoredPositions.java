package io.tidewater.jobs;

import io.tidewater.jobs.table.TableAccess;
import io.tidewater.operators.debezium.EarlierPositions;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.sinks.TableScans;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;

/** The log positions that a table's rows have. */
record StoredPositions(TableAccess table, Schema columns) implements EarlierPositions {
  private static final List<Column> READ =
      List.of(
          SystemColumns.SOURCE_OP,
          SystemColumns.SOURCE_POSITION,
          SystemColumns.TOPIC,
          SystemColumns.PARTITION,
          SystemColumns.EPOCH,
          SystemColumns.OFFSET);

  @Override
  public Highest before(KafkaRecord record) throws UnavailableException {
    try {
      return table.with(now -> search(now, record));
    } catch (RuntimeException e) {
      throw new UnavailableException("Table " + table + " cannot be read", e);
    }
  }

  private Highest search(Table now, KafkaRecord record) {
    List<String> names = READ.stream().map(Column::name).toList();
    int[] at =
        names.stream()
            .mapToInt(name -> columns.columns().indexOf(columns.asStruct().field(name)))
            .toArray();
    Map<Boolean, String> bySnapshot = new HashMap<>();
    new TableScans(now, columns, names)
        .scan(
            Expressions.alwaysTrue(),
            wide -> {
              RowData row = ProjectedRowData.from(at).replaceRow(wide);
              if (IntStream.range(0, at.length).noneMatch(row::isNullAt) && isBefore(row, record)) {
                bySnapshot.merge(
                    row.getString(0).toString().equals("r"),
                    row.getString(1).toString(),
                    BinaryOperator.maxBy(Comparator.naturalOrder()));
              }
            });
    return new Highest(bySnapshot.getOrDefault(true, ""), bySnapshot.getOrDefault(false, ""));
  }

  private static boolean isBefore(RowData row, KafkaRecord record) {
    return row.getString(2).toString().equals(record.topic())
        && row.getInt(3) == record.partition()
        && row.getInt(4) == record.epoch()
        && row.getLong(5) < record.offset();
  }
}
