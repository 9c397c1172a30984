package io.tidewater.cli.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.migrate.StockSavepoint.Ending;
import io.tidewater.cli.terminal.CommandException;
import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class HandoverOffsetsTest {
  @Test
  void theTableMustEndAtTheSavepoint() throws IOException {
    try (InMemoryCatalog catalog = new InMemoryCatalog()) {
      catalog.initialize("old", Map.of());
      catalog.createNamespace(Namespace.of("shop"));
      Table table =
          catalog.createTable(
              TableIdentifier.of("shop", "orders"),
              new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())));

      commit(table, 7);
      assertThat(refusal(table, 7, Ending.WENT_ON)).isEmpty();
      assertThat(refusal(table, 8, Ending.STOPPED)).isEmpty();
      assertThat(refusal(table, 8, Ending.WENT_ON)).contains("could lose rows");
      assertThat(refusal(table, 6, Ending.STOPPED)).contains("would double rows");

      commit(table, Long.MAX_VALUE);
      assertThat(refusal(table, 8, Ending.DRAINED)).isEmpty();
      assertThat(refusal(table, 6, Ending.DRAINED)).contains("would double rows");
      assertThat(refusal(table, 7, Ending.STOPPED)).contains("would double rows");
    }
  }

  private static void commit(Table table, long checkpoint) {
    table.newAppend().set("flink.max-committed-checkpoint-id", Long.toString(checkpoint)).commit();
  }

  private static String refusal(Table table, long checkpoint, Ending ending) {
    try {
      HandoverOffsets.requireToEndAt(table, new StockSavepoint(checkpoint, ending, Map.of()));
      return "";
    } catch (CommandException e) {
      return e.getMessage();
    }
  }
}
