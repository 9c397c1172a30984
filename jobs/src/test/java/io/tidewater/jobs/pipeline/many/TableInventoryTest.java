package io.tidewater.jobs.pipeline.many;

import static io.tidewater.jobs.pipeline.many.TableSetTexts.ingest;
import static io.tidewater.jobs.pipeline.many.TableSetTexts.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.pipeline.many.TableMark.Creator;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TableInventoryTest {
  private static final String BY_TOPIC = "- {table: {name: 'db_{1}.{2}'}}";
  private static final String BY_FIELD = "- {topics: [a.x], table: {name: 'web.{field:type}'}}";
  private static final String FIXED = "- {table: {name: n.all}}";

  private final InMemoryCatalog catalog = new InMemoryCatalog();

  @BeforeEach
  void open() {
    catalog.initialize("test", Map.of());
  }

  @AfterEach
  void close() throws IOException {
    catalog.close();
  }

  @Test
  void findsItsTablesAfterTheEntriesAreReordered() {
    TableSet before = setOf(BY_TOPIC, BY_FIELD, FIXED);
    assertThat(TableInventory.find(before, catalog)).isEmpty();
    RoutePlan plan = before.routesIn(Set.of("a.x", "b.Y"), List.of());
    plan.routes()
        .forEach(route -> TableInventory.mark(before, create(route.table()), route, Creator.OTHER));
    TableRoute found = (TableRoute) before.routeFor(plan.scouts().get(0), "page-view", List.of());
    Table table = create(found.table());
    TableInventory.mark(before, table, found, Creator.SCOUT);
    TableInventory.mark(before, table, found, Creator.OTHER);
    create("web.foreign");
    create("db_a.foreign");

    assertThat(table.properties())
        .containsEntry("tidewater.route.v1", "p;scout;template;page-view;a.x");
    assertThat(TableInventory.find(setOf(FIXED, BY_TOPIC, BY_FIELD), catalog))
        .containsExactly(
            new TableRoute("db_a.x", 1, List.of("a.x"), null),
            new TableRoute("db_b.y", 1, List.of("b.Y"), null),
            new TableRoute("n.all", 0, List.of("a.x", "b.Y"), null),
            new TableRoute("web.page_view", 2, List.of("a.x"), "page-view"));
    assertThatThrownBy(
            () ->
                TableInventory.mark(
                    before,
                    table,
                    new TableRoute(found.table(), 1, List.of("a.x"), "page_view"),
                    Creator.SCOUT))
        .isInstanceOf(RefusedException.class);
  }

  @Test
  void aNewFixedNameDoesNotTakeTheTableOfAnotherTopic() {
    TableSet before = setOf(BY_TOPIC);
    var route = new TableRoute("db_a.x", 0, List.of("a.x"), null);
    TableInventory.mark(before, create(route.table()), route, Creator.OTHER);
    TableSet after = setOf(BY_TOPIC, "- {topics: [b.y], table: {name: db_a.x}}");

    RoutePlan plan = after.routesIn(Set.of("a.x", "b.y"), TableInventory.find(after, catalog));

    assertThat(plan.routes()).contains(route);
    assertThat(plan.refusals()).extracting(TableRefusal::entry).containsExactly(1);
  }

  @Test
  void findsATableThatAPipelineOfItsOwnWrote() {
    for (String name : List.of("db_a.x", "db_a.other")) {
      create(name)
          .newAppend()
          .set("tidewater.progress.version", "1")
          .set("tidewater.progress.sequence", "1")
          .set("tidewater.progress.first-sequence", "1")
          .set("tidewater.progress.tombstone-snapshot", "-1")
          .set("tidewater.progress.tombstone-sequence", "0")
          .set("tidewater.progress.live.offsets.a.x", "0:120")
          .set("tidewater.progress.live.epoch.a.x", "0")
          .set("tidewater.progress.live.batch.run", "run")
          .set("tidewater.progress.live.batch.number", "1")
          .commit();
    }

    assertThat(TableInventory.find(setOf(BY_TOPIC), catalog))
        .containsExactly(new TableRoute("db_a.x", 0, List.of("a.x"), null));
  }

  private static TableSet setOf(String... entries) {
    return read(ingest("topic-pattern: '(.)\\.(.)'", "tables:", String.join("\n", entries)));
  }

  private Table create(String name) {
    TableIdentifier table = TableIdentifier.parse(name);
    if (!catalog.namespaceExists(table.namespace())) {
      catalog.createNamespace(table.namespace());
    }
    return catalog.createTable(
        table, new Schema(Types.NestedField.optional(1, "id", Types.StringType.get())));
  }
}
