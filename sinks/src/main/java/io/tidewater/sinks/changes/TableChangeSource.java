package io.tidewater.sinks.changes;

import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.iceberg.Schema;

/**
 * Streams an Iceberg table: first its rows, and then its inserts, updates and deletes, each with
 * the row before. It reads only the files that are new, and a compaction gives no change. The
 * stream has the table's watermark.
 *
 * <pre>{@code
 * DataStream<RowData> changes =
 *     TableChangeSource.builder(catalogProperties, "shop.orders").build().read(environment);
 * }</pre>
 *
 * <p>The job's keyed state has a copy of the columns that it reads, so a large table needs RocksDB.
 * Any engine may write the table, but not with equality deletes.
 */
public final class TableChangeSource {
  private final ReadableTable table;
  private final Lockstep.Settings settings;
  private final Lockstep.Duplicates duplicates;

  TableChangeSource(
      ReadableTable table, Lockstep.Settings settings, Lockstep.Duplicates duplicates) {
    this.table = table;
    this.settings = settings;
    this.duplicates = duplicates;
  }

  /**
   * Starts on a source for an existing table.
   *
   * @param catalog the properties of any Iceberg catalog
   * @param table the table's name with its namespace, separated by dots
   */
  public static TableChangeSourceBuilder builder(Map<String, String> catalog, String table) {
    Map<String, String> copy = Map.copyOf(catalog);
    return builder(() -> copy, table);
  }

  /** The same, but each process asks for the catalog's properties whenever it connects. */
  public static TableChangeSourceBuilder builder(
      SerializableSupplier<Map<String, String>> catalog, String table) {
    return new TableChangeSourceBuilder(catalog, table);
  }

  /** The columns of the rows. */
  public Schema columns() {
    return table.columns();
  }

  /** The type of the rows. It is the one that the sink takes for these columns. */
  public RowType rowType() {
    return table.rowType();
  }

  /** The columns by which a delete and an insert make an update; none if there are no updates. */
  public List<String> key() {
    return table.key();
  }

  /**
   * Adds the source to a job. All changes of a key come from one task, and an {@code UPDATE_AFTER}
   * straight after its {@code UPDATE_BEFORE}.
   *
   * @throws IllegalStateException if checkpoints are unaligned or at-least-once
   */
  public DataStream<RowData> read(StreamExecutionEnvironment environment) {
    return new Lockstep(environment, List.of(table), settings)
        .changesOf(table, duplicates, settings.uid());
  }
}
