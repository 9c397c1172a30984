package io.tidewater.jobs.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineFile;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.LocalFileIO;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableSetupTest {
  @TempDir Path home;

  @Test
  void createsTheTableOfAFile() throws IOException {
    Path file =
        Files.writeString(
            home.resolve("p.yaml"),
            """
        name: orders
        job: upsert
        source: {topics: orders}
        columns: {id: string, amount: decimal(12,2), at: timestamptz}
        event-time: {column: at}
        upsert: {key: id}
        table: {name: shop.orders, partition-by: [bucket(4, id), days(at)]}
        """);
    Pipeline pipeline = PipelineFile.read(file, Map.of()).pipeline();
    try (Catalogs.OpenCatalog open =
        Catalogs.open(
            Map.of(
                "type",
                "jdbc",
                "uri",
                "jdbc:sqlite:" + home.resolve("catalog.db"),
                "warehouse",
                home.resolve("warehouse").toString(),
                "io-impl",
                LocalFileIO.class.getName()))) {
      Table table = TableSetup.plan(pipeline, open.catalog()).apply();

      assertThat(table.schema().sameSchema(TableSetup.rowSchema(pipeline))).isTrue();
      assertThat(TableSetup.plan(pipeline, open.catalog()).notes()).isEmpty();
    }
  }
}
