package io.tidewater.sinks.upkeep;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.TableSink;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.flink.table.data.GenericRowData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NarrowRowsTest {
  @Test
  void aKeyAndAnOrderMayBeWiderInTheTableThanInTheRows(@TempDir Path root) throws IOException {
    Schema narrow =
        new Schema(
            optional(1, "key", Types.IntegerType.get()),
            optional(2, "version", Types.IntegerType.get()));
    try (Warehouse warehouse =
        new Warehouse(
            root,
            3,
            PartitionSpec.builderFor(Warehouse.SCHEMA)
                .bucket("key", 2)
                .identity("version")
                .build())) {
      warehouse.commit("1@5", "2@5", "3@5");
      try (DirectSink sink =
          TableSink.builder(Warehouse.local(root), Warehouse.NAME)
              .columns(narrow)
              .key("key")
              .orderBy("version")
              .indexDirectory(root)
              .build()
              .openDirect()) {
        sink.write(new Change.Upsert(GenericRowData.of(1, 4)));
        sink.write(new Change.Upsert(GenericRowData.of(2, 6)));
        sink.write(new Change.Delete(GenericRowData.of(3, 6)));
        sink.commit();
      }
      assertThat(warehouse.rows()).containsExactlyInAnyOrder("1@5", "2@6");
    }
  }
}
