package io.tidewater.jobs.notice;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.evolution.FieldsSeen;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.junit.jupiter.api.Test;

class FieldHistoryTest {

  @Test
  void aWideSourceTakesSeveralShortProperties() throws IOException {
    try (InMemoryCatalog catalog = new InMemoryCatalog()) {
      catalog.initialize("test", Map.of());
      catalog.createNamespace(Namespace.of("shop"));
      Table table = catalog.createTable(TableIdentifier.of("shop", "orders"), new Schema());
      FieldHistory.note(table, seen(1, 1500));
      FieldHistory.note(table, seen(2, 500));

      assertThat(table.properties().values()).allMatch(value -> value.length() < 4000);
      assertThat(FieldHistory.byTopic(table.properties()).get("orders"))
          .containsExactly(seen(1, 1500), seen(2, 500));

      FieldHistory.clear(table);
      assertThat(table.properties().keySet())
          .filteredOn(name -> name.startsWith("tidewater."))
          .hasSameElementsAs(FieldsFormat.properties(seen(2, 500)).keySet());
    }
  }

  private static FieldsSeen seen(long time, int fields) {
    Set<String> names = IntStream.range(0, fields).mapToObj(n -> "field_" + n).collect(toSet());
    return new FieldsSeen("orders", time, time, time, new SourceFields(names, Set.of(), true));
  }
}
