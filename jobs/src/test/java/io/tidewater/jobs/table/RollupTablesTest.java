package io.tidewater.jobs.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

class RollupTablesTest extends CatalogFixture {
  private static final TableIdentifier EVENTS = TableIdentifier.of("shop", "orders_events");
  private static final String METRICS = "write.metadata.metrics.column.";

  @Test
  void createsBothTables() {
    Pipeline pipeline =
        rollup(
            """
        table:
          name: shop.orders
          partition-by: day(window_start)
          sort-by: n desc
          format-version: 2
          properties: {owner: me, write.metadata.metrics.column: {n: full, price: none}}""");
    TableSetup setup = TableSetup.plan(pipeline, catalog());
    assertThat(setup.changes())
        .containsExactly(
            "create namespace shop",
            "create table shop.orders (format 2, partitioned by day(window_start), sorted by n desc)",
            "create table shop.orders_events (format 2, partitioned by day(at))");

    Table table = setup.apply();

    assertThat(table.schema().asStruct()).isEqualTo(TableSetup.outputSchema(pipeline).asStruct());
    assertThat(table.schema().identifierFieldIds()).isEmpty();
    assertThat(requiredColumns(table)).containsOnly("window_start", "window_end");
    assertThat(table.properties())
        .containsEntry("tidewater.key", "window_start,id")
        .containsEntry("tidewater.order-by", "_repair,_events")
        .containsEntry(
            "tidewater.rollup",
            "event-time at; window tumbling 1h; group-by id; aggregates n=count()")
        .containsKeys("owner", METRICS + "n")
        .doesNotContainKey(METRICS + "price");
    Table events = catalog().loadTable(TableIdentifier.parse(pipeline.target().rowsTable().name()));
    assertThat(events.schema().asStruct()).isEqualTo(TableSetup.rowSchema(pipeline).asStruct());
    assertThat(events.properties())
        .containsKeys("owner", METRICS + "price")
        .doesNotContainKeys(METRICS + "n", "tidewater.key", "tidewater.rollup");
    TableSetup again = TableSetup.plan(pipeline, catalog());
    assertThat(again.differences()).isEmpty();
    assertThat(again.changes()).isEmpty();
    assertThat(again.notes()).isEmpty();
  }

  @Test
  void aWideRollupIsRecordedInShortProperties() {
    String rollup =
        IntStream.range(100, 400)
            .mapToObj(number -> "a_rather_long_name_" + number + ": count()")
            .collect(
                Collectors.joining(", ", "rollup: {window: {tumbling: 1h}, aggregates: {", "}}"));
    Table table = planRollup(rollup).apply();
    table.updateSchema().renameColumn("a_rather_long_name_399", "renamed").commit();

    assertThat(table.properties().values()).allMatch(value -> value.length() < 4000);
    assertThat(planRollup(rollup).differences()).isEmpty();
    assertThat(planRollup(rollup).changes()).isEmpty();
    assertThat(planRollup(rollup.replace("399: count()", "399: count(at)")).differences())
        .anyMatch(difference -> difference.contains("399=count() is now"));
  }

  @Test
  void theSameRollupInOtherWordsFits() {
    Table table =
        planRollup(
                "rollup: {window: {sliding: 1h, every: 90s}, dedupe-by: [id, at], aggregates: {a: count(), b: max(at)}}")
            .apply();

    assertThat(table.properties())
        .containsEntry(
            "tidewater.rollup",
            "event-time at; window sliding 1h every 90s; aggregates a=count(),b=max(at); dedupe-by at,id");
    assertThat(
            planRollup(
                    "rollup: {window: {sliding: 60m, every: 1.5m, zone: UTC}, dedupe-by: [at, id], aggregates: {b: MAX(at), a: count(*)}}")
                .differences())
        .isEmpty();
  }

  @Test
  void anotherRollupChangesNeitherTable() {
    planRollup().apply();
    catalog().dropTable(EVENTS, false);

    TableSetup setup = planRollup("rollup: {window: {session: 1h}, aggregates: {n: count()}}");

    assertThat(setup.differences())
        .singleElement()
        .asString()
        .contains("tumbling 1h", "session 1h", "events-table");
    assertThat(setup.changes()).isEmpty();
    assertThatThrownBy(setup::apply).isInstanceOf(TableMismatchException.class);
    assertThat(catalog().tableExists(EVENTS)).isFalse();
  }

  @Test
  void anEventsTableThatDoesNotFitIsNamed() {
    plan("table: {name: shop.orders_events}").apply();

    TableSetup setup = planRollup();

    assertThat(setup.differences())
        .singleElement()
        .asString()
        .startsWith("events table shop.orders_events: the table is keyed");
    assertThatThrownBy(setup::apply).isInstanceOf(TableMismatchException.class);
    assertThat(catalog().tableExists(ORDERS)).isFalse();
  }

  @Test
  void aRequiredGroupDoesNotFit() {
    planRollup().apply().updateSchema().allowIncompatibleChanges().requireColumn("id").commit();

    assertThat(planRollup().differences())
        .containsExactly("column id is required in the table, but must be optional in a rollup");
  }

  private Pipeline rollup(String... blocks) {
    return PipelineTexts.read(home, PipelineTexts.rollupWith(blocks)).pipeline();
  }

  private TableSetup planRollup(String... blocks) {
    return TableSetup.plan(rollup(blocks), catalog());
  }
}
