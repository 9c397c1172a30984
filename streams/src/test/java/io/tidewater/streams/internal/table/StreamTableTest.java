package io.tidewater.streams.internal.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.source.Start;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.progress.ProgressKeys;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.variant.Variant;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StreamTableTest {
  private static final List<String> TOPICS = List.of("t");

  private CatalogTable table;

  @BeforeEach
  void createWithoutAKey(@TempDir Path directory) {
    String warehouse = directory.toString();
    table = new CatalogTable(() -> Map.of("type", "hadoop", "warehouse", warehouse), "a.b");
    appending().createIfMissing(spec -> {});
  }

  @Test
  void keepsTheKeyAndOrderOfTheFirstStream() {
    keyed("x", "y").requireFit(TOPICS, null);
    keyed("x", "y").recordKey();

    keyed("x", "y").requireFit(TOPICS, null);
    assertRefused(keyed("y", "y"), "keyed by [x], but the stream by [y]");
    assertRefused(keyed("x", "x"), "ordered by [y], but the stream by [x]");
    assertRefused(appending(), "the stream has no key");
  }

  @Test
  void refusesToGuessAboutRowsOfUnknownOrigin() throws Exception {
    commit(new Change.Upsert(GenericRowData.of(1L, 2L)));

    assertRefused(keyed("x", "y"), "may have a key twice");
    assertRefused(appending(), "start(...)");
    appending().requireFit(TOPICS, new Start.Earliest());
  }

  @Test
  void refusesTheTableOfAnotherJob() throws Exception {
    var other = Map.of("other", new TopicPosition("id", 0, Map.of(0, 5L)));
    commit(new Change.Read(new Advance(other, List.of(), Map.of(), List.of())));

    assertRefused(appending(), "a job that reads other");
    appending().requireFit(List.of("t", "other"), null);

    commit(
        new Change.Read(Advance.ofNotes(Map.of(ProgressKeys.PIPELINE, "orders"))),
        new Change.Upsert(GenericRowData.of(1L, 2L)));
    assertRefused(appending(), "the pipeline orders");
  }

  @Test
  void aVariantGetsFormatThreeAndCannotBeTheKey(@TempDir Path directory) throws Exception {
    String warehouse = directory.toString();
    table = new CatalogTable(() -> Map.of("type", "hadoop", "warehouse", warehouse), "a.v");
    new StreamTable(table, List.of(), List.of(), List.of(Column.of("v", Simple.VARIANT)), false)
        .createIfMissing(spec -> {});

    commit(new Change.Upsert(GenericRowData.of(Variant.newBuilder().of(1))));

    Table stored = table.with(now -> now);
    assertThat(TableUtil.formatVersion(stored)).isEqualTo(3);
    assertThat(stored.currentSnapshot().summary()).containsEntry("total-records", "1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RowShape.builder().column("v", Simple.VARIANT).key("v").build())
        .withMessageContaining("which is a variant");
  }

  private void commit(Change... changes) throws Exception {
    try (var sink = TableSink.builder(table.catalog(), table.name()).build().openDirect()) {
      for (Change change : changes) {
        sink.write(change);
      }
      sink.commit();
    }
  }

  private static void assertRefused(StreamTable wanted, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> wanted.requireFit(TOPICS, null))
        .withMessageContaining(reason);
  }

  private StreamTable appending() {
    return of(List.of(), List.of());
  }

  private StreamTable keyed(String key, String order) {
    return of(List.of(key), List.of(order));
  }

  private StreamTable of(List<String> key, List<String> order) {
    return new StreamTable(
        table,
        key,
        order,
        List.of(Column.of("x", Simple.LONG), Column.of("y", Simple.LONG)),
        false);
  }
}
