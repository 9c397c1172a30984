package io.tidewater.sinks.view;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import io.tidewater.sinks.changes.Lockstep;
import io.tidewater.sinks.internal.changes.RowBytes;
import io.tidewater.sinks.internal.flink.changes.CountedRow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Writes a query's changelog to a view's table, with one snapshot for each step of its inputs. */
@Internal
public final class ViewWriter {
  /** A view has one writer, whose versions only rise, so nothing needs an old delete marker. */
  private static final Duration TOMBSTONE_RETENTION = Duration.ofHours(1);

  private ViewWriter() {}

  /** Starts on the sink for a table that has the query's columns and the {@link ViewColumns}. */
  public static TableSinkBuilder sink(
      SerializableSupplier<Map<String, String>> catalog, String table, Schema ofQuery) {
    return TableSink.builder(catalog, table)
        .columns(ViewColumns.addTo(ofQuery))
        .key(ViewColumns.KEY)
        .orderBy(ViewColumns.VERSION)
        .tombstoneRetention(TOMBSTONE_RETENTION);
  }

  /**
   * Returns the changes to give to that sink.
   *
   * @param changelog with every row before, in the sink's types. It must depend only on the inputs,
   *     and hold nothing back at a barrier
   * @param countsLoadedRows whether the view has no key, and its inputs' state always has all that
   *     a changed row's copies are made of. Only the copies there need then be counted
   */
  public static SingleOutputStreamOperator<Change> changes(
      DataStream<RowData> changelog,
      Lockstep inputs,
      ViewKey key,
      boolean countsLoadedRows,
      String table,
      TableSink sink) {
    List<RowType.RowField> all = sink.rowType().getFields();
    RowType type = new RowType(all.subList(0, all.size() - 2));
    return changelog
        .map(new Counting(type, key), TypeInformation.of(CountedRow.class))
        .name("Key the query's changes")
        .keyBy(CountedRow::route, Types.INT)
        .connect(inputs.steps())
        .transform(
            "Add up the query's changes",
            sink.changeType(),
            new ViewChanges(table, type, key, countsLoadedRows, inputs.scratch()));
  }

  private static final class Counting implements MapFunction<RowData, CountedRow> {
    private static final long serialVersionUID = 1L;

    private final RowType type;
    private final ViewKey key;
    private transient @Nullable RowBytes rows;
    private transient @Nullable RowBytes keys;

    Counting(RowType type, ViewKey key) {
      this.type = type;
      this.key = key;
    }

    @Override
    public CountedRow map(RowData row) {
      if (rows == null) {
        rows = new RowBytes(type);
        keys = key.columns().isEmpty() ? null : new RowBytes(type, key.columns());
      }
      boolean goes =
          row.getRowKind() == RowKind.DELETE || row.getRowKind() == RowKind.UPDATE_BEFORE;
      return CountedRow.of(
          0, keys == null ? null : keys.of(row), rows.of(row), goes ? -1 : 1, false);
    }
  }
}
