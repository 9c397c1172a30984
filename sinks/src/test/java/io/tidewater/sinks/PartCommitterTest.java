package io.tidewater.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What a batch says of writers that are not in it, by which maintenance tells their files from
 * orphans.
 */
class PartCommitterTest {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));

  @Test
  void aBatchNamesEveryWriterSoFarAndHasTheTimeOfItsBarrier(@TempDir Path directory)
      throws IOException {
    Map<String, String> properties = Map.of("type", "hadoop", "warehouse", directory.toString());
    try (OpenCatalog open = Catalogs.open(properties)) {
      Table table = open.catalog().createTable(TableIdentifier.of("db", "rows"), SCHEMA);
      SinkTasks tasks = TableSink.builder(properties, "db.rows").build().tasks();
      try (PartWriter quiet = tasks.openWriter(0, 2);
          PartWriter busy = tasks.openWriter(1, 2);
          PartCommitter committer = tasks.openCommitter()) {
        var empty = new PartCommitter.Parts();
        empty.add(quiet.cut());
        committer.commit(empty, null);

        busy.write(new Change.Upsert(GenericRowData.of(1L)));
        var parts = new PartCommitter.Parts();
        parts.add(busy.cut());
        long barrier = System.currentTimeMillis();
        while (System.currentTimeMillis() == barrier) {
          Thread.onSpinWait();
        }
        committer.commit(parts, null);

        table.refresh();
        Progress.LastBatch batch = TableProgress.of(table, TableProgress.LIVE).batch();
        assertThat(batch.writers()).hasSize(2);
        assertThat(batch.cutAt()).isPositive().isLessThanOrEqualTo(barrier);
      }
    }
  }
}
