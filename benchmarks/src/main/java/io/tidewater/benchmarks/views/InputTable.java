package io.tidewater.benchmarks.views;

import io.tidewater.benchmarks.jobs.Settings;
import io.tidewater.benchmarks.rig.Lake;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/** A table that the benchmark's own process writes through the sink. */
final class InputTable implements AutoCloseable {
  /** A keyed table's last column, which orders a key's rows. */
  static final String REVISION = "revision";

  private final Table table;
  private final DirectSink sink;

  /** Creates the table. If it has a {@link #REVISION}, its first column is its key. */
  InputTable(Lake lake, Path folder, String name, NestedField... columns) {
    Schema schema = new Schema(columns);
    boolean isKeyed = schema.findField(REVISION) != null;
    table = lake.create(name, schema, isKeyed ? List.of(columns[0].name()) : List.of(), null);
    TableSinkBuilder builder = TableSink.builder(Settings.catalog(folder), name);
    if (isKeyed) {
      builder.key(columns[0].name()).orderBy(REVISION).indexDirectory(folder);
    }
    sink = builder.build().openDirect();
  }

  void put(Object... values) {
    sink.write(new Change.Upsert(GenericRowData.of(values)));
  }

  void delete(Object... values) {
    sink.write(new Change.Delete(GenericRowData.of(values)));
  }

  Snapshot commit() throws IOException {
    sink.commit();
    table.refresh();
    return table.currentSnapshot();
  }

  Table table() {
    return table;
  }

  @Override
  public void close() {
    sink.close();
  }
}
