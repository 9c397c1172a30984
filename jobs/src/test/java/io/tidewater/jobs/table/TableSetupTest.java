package io.tidewater.jobs.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.sinks.catalog.Catalogs;
import java.util.Collections;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;

class TableSetupTest extends CatalogFixture {

  @Test
  void planningChangesNothing() {
    TableSetup setup = plan("table: {name: shop.orders, partition-by: [day(at), bucket(4, id)]}");

    assertThat(setup.changes())
        .containsExactly(
            "create namespace shop",
            "create table shop.orders (format 2, partitioned by day(at), bucket(4, id))");
    assertThat(setup.differences()).isEmpty();
    assertThat(((SupportsNamespaces) catalog()).listNamespaces()).isEmpty();
  }

  @Test
  void createsTheTableThatTheFileDescribes() {
    Pipeline pipeline =
        pipeline(
            """
        table:
          name: lake.shop.orders
          partition-by: [hour(at), bucket(4, id), truncate(10, revision), _kafka_topic]
          sort-by: [price desc, id]
          format-version: 2
          properties: {write.merge.mode: copy-on-write}""");

    Table table = TableSetup.plan(pipeline, catalog()).apply();

    assertThat(table.schema().columns())
        .extracting(NestedField::name)
        .containsExactly(
            "id",
            "revision",
            "price",
            "tags",
            "at",
            "_extra",
            "_kafka_topic",
            "_kafka_partition",
            "_kafka_offset",
            "_kafka_epoch",
            "_kafka_timestamp");
    assertThat(table.schema().asStruct()).isEqualTo(TableSetup.rowSchema(pipeline).asStruct());
    assertThat(table.schema().identifierFieldNames()).containsExactly("id");
    assertThat(requiredColumns(table)).containsExactly("id");
    assertThat(table.spec().fields())
        .extracting(field -> field.name() + " " + field.transform())
        .containsExactly(
            "at_hour hour",
            "id_bucket bucket[4]",
            "revision_trunc truncate[10]",
            "_kafka_topic identity");
    assertThat(table.sortOrder().fields())
        .extracting(field -> field.sourceId() + " " + field.direction())
        .containsExactly("3 DESC", "1 ASC");
    assertThat(TableUtil.formatVersion(table)).isEqualTo(2);
    assertThat(table.properties())
        .contains(
            entry("write.parquet.compression-codec", "zstd"),
            entry("write.delete.mode", "merge-on-read"),
            entry("write.update.mode", "merge-on-read"),
            entry("write.merge.mode", "copy-on-write"),
            entry("write.metadata.delete-after-commit.enabled", "true"),
            entry("tidewater.key", "id"),
            entry("tidewater.order-by", "at"));

    TableSetup again = TableSetup.plan(pipeline, catalog());
    assertThat(again.changes()).isEmpty();
    assertThat(again.notes()).isEmpty();
    assertThat(again.differences()).isEmpty();
  }

  @Test
  void createsEveryType() {
    String simple =
        Stream.of(Simple.values())
            .map(type -> "a_" + type + ": " + type)
            .collect(Collectors.joining(", "));
    String columns =
        "columns: {id: uuid, at: timestamptz_ns, "
            + simple
            + ", n: 'map<date, list<struct<a: fixed[3], b: decimal(38,0)>>>'}";

    Schema schema =
        plan(columns, "table: {name: shop.orders, partition-by: day(at)}").apply().schema();

    assertThat(Simple.values())
        .allSatisfy(
            type ->
                assertThat(schema.findType("a_" + type))
                    .hasToString(type.name().toLowerCase(Locale.ROOT)));
    assertThat(schema.findType("n.value.element.b")).isEqualTo(Types.DecimalType.of(38, 0));
    assertThat(plan(columns).differences()).isEmpty();
  }

  @Test
  void copesWithAwkwardNames() {
    String columns = "columns: {'a,b': int, a: int, b: int, c.d: int, at: timestamp, at_day: int}";

    Table table =
        plan(
                columns,
                "upsert: {key: ['a,b'], order-by: c.d}",
                "table: {name: shop.orders, partition-by: [day(at), at_day, c.d], sort-by: c.d}")
            .apply();

    assertThat(table.spec().fields())
        .extracting(PartitionField::name)
        .containsExactly("at_day_", "at_day", "c.d");
    assertThat(plan(columns, "upsert: {key: [a, b], order-by: c.d}").differences())
        .containsExactly(
            "the table is keyed by [a%2Cb], but the pipeline by [a,b]; undo that change, or choose a new table.name");
  }

  @Test
  void aTableThatAppearsAfterPlanningIsCheckedLikeAnyOther() {
    TableSetup same = plan();
    TableSetup other = plan("upsert: {key: revision}");
    Table table = plan().apply();

    assertThat(same.apply().uuid()).isEqualTo(table.uuid());
    assertThatThrownBy(other::apply)
        .isInstanceOf(TableMismatchException.class)
        .hasMessageContainingAll("shop.orders", "keyed by [id]");
  }

  @Test
  void racersEndUpWithOneTable() throws Exception {
    for (int round = 0; round < 10; round++) {
      String table = "table: {name: race" + round + ".orders}";
      Set<UUID> created = race(pipeline(table, "unknown-fields: ignore"));

      // This time they race to add the column _extra.
      assertThat(race(pipeline(table))).hasSize(1).isEqualTo(created);
      assertThat(plan(table).changes()).isEmpty();
    }
  }

  private Set<UUID> race(Pipeline pipeline) throws Exception {
    int racers = 4;
    CyclicBarrier start = new CyclicBarrier(racers);
    Callable<UUID> racer =
        () -> {
          start.await();
          try (Catalogs.OpenCatalog own = connect()) {
            return TableSetup.plan(pipeline, own.catalog()).apply().uuid();
          }
        };
    ExecutorService threads = Executors.newFixedThreadPool(racers);
    try {
      Set<UUID> tables = new HashSet<>();
      for (Future<UUID> result : threads.invokeAll(Collections.nCopies(racers, racer))) {
        tables.add(result.get());
      }
      return tables;
    } finally {
      threads.shutdownNow();
    }
  }
}
