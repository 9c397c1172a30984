package io.tidewater.sinks.changes;

import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.internal.changes.FileOrder;
import io.tidewater.sinks.internal.changes.FileReading;
import io.tidewater.sinks.internal.changes.KnownFiles;
import io.tidewater.sinks.internal.changes.RowBytes;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.flink.changes.TableRead;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.util.Collector;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Reads the rows of one snapshot in parallel, as a bounded stream with no state. */
@Internal
public final class SnapshotScan {
  /** Flink's source of a collection fails on an empty one. */
  private static final FileOrder NO_FILE =
      new FileOrder(0, 0, 0, null, new String[0], "", true, null, false);

  private SnapshotScan() {}

  /**
   * Lists the snapshot's files now, and adds their readers to the job.
   *
   * @param snapshot null for an empty table
   */
  public static DataStream<RowData> of(
      StreamExecutionEnvironment environment,
      SerializableSupplier<Map<String, String>> catalog,
      ReadableTable table,
      @Nullable Long snapshot) {
    TableRead read =
        new TableRead(catalog, table.followed(), table.columns(), List.of(), false, null, -1);
    List<FileOrder> orders = ordersFor(read, snapshot);
    return environment
        .fromData(orders.isEmpty() ? List.of(NO_FILE) : orders, TypeInformation.of(FileOrder.class))
        .name("Files of " + table.name())
        .forceNonParallel()
        .rebalance()
        .flatMap(new Reading(read), InternalTypeInfo.of(read.rowType()))
        .name("Rows of " + table.name());
  }

  private static List<FileOrder> ordersFor(TableRead read, @Nullable Long id) {
    try (Catalogs.OpenCatalog open = Catalogs.open(read.catalog().get())) {
      Table table = read.table().loadFrom(open.catalog());
      Snapshot snapshot = id == null ? null : table.snapshot(id);
      if (id != null && snapshot == null) {
        throw new TableConflictException(
            "Snapshot %d of table %s has expired.".formatted(id, read.table().name()));
      }
      return new KnownFiles(read.table())
              .moveTo(
                  read.table(),
                  LiveFiles.none(table).at(snapshot),
                  (lowest, rows) -> lowest,
                  Long.MAX_VALUE)
              .stream()
              .map(move -> move.order(0, 0, table, true))
              .toList();
    }
  }

  private static final class Reading extends RichFlatMapFunction<FileOrder, RowData> {
    private static final long serialVersionUID = 1L;

    private final TableRead read;
    private transient @Nullable FileReading files;

    Reading(TableRead read) {
      this.read = read;
    }

    @Override
    public void flatMap(FileOrder order, Collector<RowData> out) {
      if (order.file() == null) {
        return;
      }
      if (files == null) {
        files = read.open();
      }
      RowBytes rows = new RowBytes(read.rowType());
      files.read(
          order,
          files.livePositions(order),
          (row, position) -> out.collect(rows.row(rows.of(row))));
    }

    @Override
    public void close() {
      if (files != null) {
        files.close();
      }
    }
  }
}
