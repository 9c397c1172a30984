package io.tidewater.sinks;

import static io.tidewater.sinks.Orders.delete;
import static io.tidewater.sinks.Orders.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.internal.commit.CommitDraft;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.progress.TableProgress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The sink as a library, in a job that has no Kafka and no pipeline file. */
@Tag("slow")
class TableSinkTest {
  private Map<String, String> catalog;
  private Table table;

  @BeforeEach
  void createTable(@TempDir Path warehouse) {
    catalog = Map.of("type", "hadoop", "warehouse", warehouse.toString());
    table =
        Catalogs.open(catalog)
            .catalog()
            .createTable(TableIdentifier.of("shop", "orders"), Orders.SCHEMA);
  }

  @Test
  void theNewestVersionWinsAcrossJobsAndParallelisms() throws Exception {
    run(keyed().build(), 3, row(1, 3), row(1, 2), row(2, 1), delete(3, 5), row(3, 4), row(4, 1));
    run(
        keyed().build(),
        2,
        row(1, 1),
        row(2, 2),
        row(3, 4),
        GenericRowData.ofKind(RowKind.UPDATE_BEFORE, 4L, 9L));

    assertThat(Orders.in(table)).containsExactly("1@3", "2@2", "4@1");
    assertThat(TableProgress.of(table, TableProgress.LIVE).watermark())
        .as("the end of input")
        .isNull();
  }

  @Test
  void withoutAKeyItAppendsAndAKeyLaterRemovesTheRepeats() throws Exception {
    run(
        TableSink.builder(catalog, "shop.orders").build(),
        2,
        row(1, 1),
        row(1, 1),
        row(1, 2),
        row(2, 1),
        row(2, 1),
        GenericRowData.of(null, 1L),
        GenericRowData.of(null, 1L));
    assertThat(Orders.in(table)).hasSize(7);

    run(keyed().withoutDeletes().build(), 2, row(3, 1));
    assertThat(Orders.in(table)).containsExactly("1@2", "2@1", "3@1", "null@1", "null@1");
  }

  @Test
  void aNullIsPartOfAKeyOnlyWhereItIsAllowed() throws Exception {
    run(
        TableSink.builder(catalog, "shop.orders").build(),
        1,
        GenericRowData.of(null, 1L),
        GenericRowData.of(null, 1L),
        GenericRowData.of(1L, null));

    run(
        keyed().key("key", "version").nullableInKey(List.of("version")).withoutDeletes().build(),
        2,
        GenericRowData.of(1L, null),
        GenericRowData.of(2L, null),
        GenericRowData.of(2L, null));
    assertThat(Orders.in(table)).containsExactly("1@null", "2@null", "null@1", "null@1");
  }

  @Test
  void rowsMayHaveTheColumnsInTheirOwnOrder() throws Exception {
    Schema swapped =
        new Schema(
            optional(7, "version", Types.LongType.get()), optional(8, "key", Types.LongType.get()));
    run(keyed().columns(swapped).build(), 1, GenericRowData.of(5L, 1L), GenericRowData.of(4L, 1L));
    assertThat(Orders.in(table)).containsExactly("1@5");
  }

  @ParameterizedTest
  @CsvSource({
    "execution.checkpointing.interval, 0s",
    "execution.checkpointing.mode, AT_LEAST_ONCE",
    "execution.checkpointing.unaligned.enabled, true",
    "execution.runtime-mode, BATCH"
  })
  void unsafeCheckpointsAreRefused(String option, String value) {
    TableSink sink = keyed().build();
    Map<String, String> options = options();
    options.put(option, value);
    options.values().remove("0s");
    DataStream<RowData> rows = source(sink, options, row(1, 1));
    assertThatThrownBy(() -> sink.writeRows(rows)).hasMessageContaining(option);
  }

  @Test
  void settingsThatDoNotFitTheTableAreNamed() {
    assertThatThrownBy(() -> keyed().key("id").build())
        .hasMessageContainingAll("id", "[key, version]");
    assertThatThrownBy(() -> keyed().orderBy().build())
        .hasMessageContaining("both a key and an order");
    assertThatThrownBy(
            () -> keyed().columns(new Schema(optional(1, "key", Types.StringType.get()))).build())
        .hasMessage("Column key is a string in the rows, but a long in the table");
    assertThatThrownBy(() -> keyed().progressName("../x")).hasMessageContaining("../x");

    keyed().build();
    table.updateSchema().addColumn("revision", Types.LongType.get()).commit();
    assertThatThrownBy(() -> keyed().orderBy("revision").build())
        .hasMessageContainingAll("orders_tombstones", "revision");
  }

  @Test
  void tombstonesThatWentMissingAreNotForgottenSilently() throws Exception {
    run(keyed().build(), 1, delete(1, 5));
    Catalogs.open(catalog).catalog().dropTable(TableIdentifier.of("shop", "orders_tombstones"));
    assertThatThrownBy(() -> keyed().build())
        .hasMessageContaining("shop.orders_tombstones is missing");

    table.updateProperties().set("forget-missing-tombstones", "true").commit();
    run(keyed().build(), 1, row(1, 4), delete(2, 5), row(2, 4));
    assertThat(Orders.in(table)).containsExactly("1@4");
  }

  @Test
  void aSinkThatHasStartedShutsOutACommitThatWasOnItsWay() throws Exception {
    TableSink sink = keyed().build();
    CommitDraft beforeFlink = commitOnItsWay();
    run(sink, 1, GenericRowData.ofKind(RowKind.UPDATE_BEFORE, 4L, 9L));
    assertThatThrownBy(beforeFlink::publish).isInstanceOf(CommitFailedException.class);

    CommitDraft beforeDirect = commitOnItsWay();
    sink.openDirect().close();
    assertThatThrownBy(beforeDirect::publish).isInstanceOf(CommitFailedException.class);
    assertThat(SinkTables.refresh(table).snapshots()).isEmpty();
  }

  private CommitDraft commitOnItsWay() {
    CommitDraft draft = new CommitDraft(table, SinkTables.refresh(table));
    draft.table().newAppend().commit();
    return draft;
  }

  private TableSinkBuilder keyed() {
    return TableSink.builder(catalog, "shop.orders").key("key").orderBy("version");
  }

  private static void run(TableSink sink, int parallelism, RowData... rows) throws Exception {
    Map<String, String> options = options();
    options.put("parallelism.default", "" + parallelism);
    DataStream<RowData> stream = source(sink, options, rows);
    sink.writeRows(stream);
    stream.getExecutionEnvironment().execute();
  }

  private static DataStream<RowData> source(
      TableSink sink, Map<String, String> options, RowData... rows) {
    return StreamExecutionEnvironment.createLocalEnvironment(Configuration.fromMap(options))
        .fromData(List.of(rows), InternalTypeInfo.of(sink.rowType()))
        .uid("rows");
  }

  private static Map<String, String> options() {
    Map<String, String> options = new HashMap<>();
    options.put("execution.checkpointing.interval", "1min");
    options.put("restart-strategy.type", "none");
    options.put("pipeline.generic-types", "false");
    options.put("pipeline.auto-generate-uids", "false");
    List.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")
        .forEach(option -> options.put(option, "127.0.0.1"));
    return options;
  }
}
