package io.tidewater.jobs.bans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.many.PipelineDefinition;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableMark;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.pipeline.yaml.PipelineText;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.sinks.upkeep.ErasedSubjects;
import io.tidewater.sinks.upkeep.SharedBans;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FormerNamesTest {
  private final Set<String> broken = new HashSet<>();

  @AutoClose
  private final InMemoryCatalog catalog =
      new InMemoryCatalog() {
        @Override
        public Table loadTable(TableIdentifier name) {
          if (broken.contains(name.name())) {
            throw new IllegalStateException("broken");
          }
          return super.loadTable(name);
        }
      };

  @BeforeEach
  void createTheOrdersOfTheOldName() {
    catalog.initialize("test", Map.of());
    catalog.createNamespace(Namespace.of("db"));
    create("old", "orders");
  }

  @Test
  void aLaterTableOfARenamedPipelineGetsTheBans() {
    erase("old", "c-1");
    erase("new", "c-2");

    FormerNames.carryBansOver(setOf("new"), catalog);

    assertThat(bannedInALaterTableOf("new")).containsExactly("c-1", "c-2");
    assertThat(bannedInALaterTableOf("old")).containsExactly("c-1");
  }

  @Test
  void aTableThatIsMovedInBringsNoBansForTheOthers() {
    erase("old", "c-1");
    create("new", "users");

    FormerNames.carryBansOver(setOf("new"), catalog);

    assertThat(bannedInALaterTableOf("new")).isEmpty();
  }

  @Test
  void aBrokenTableStopsTheStartOnlyIfItMayHideBans() {
    broken.add("orders");
    FormerNames.carryBansOver(setOf("new"), catalog);

    erase("old", "c-1");
    assertThatThrownBy(() -> FormerNames.carryBansOver(setOf("new"), catalog)).hasMessage("broken");

    create("old", "users");
    FormerNames.carryBansOver(setOf("new"), catalog);
    assertThat(bannedInALaterTableOf("new")).containsExactly("c-1");
  }

  private void erase(String pipeline, String customer) {
    bansOf(pipeline)
        .add(
            catalog,
            List.of("db.orders"),
            Map.of(
                BanLabels.ofColumn("customer", "string"),
                new SharedBans.Values(
                    Types.StringType.get(), List.of(StringData.fromString(customer)))));
  }

  private List<String> bannedInALaterTableOf(String pipeline) {
    TableRoute route = create(pipeline, "later_" + pipeline);
    Table table = catalog.loadTable(TableIdentifier.parse(route.table()));
    RowShape rows = setOf(pipeline).fileOf(route).pipeline().target().rows();
    assertThat(bansOf(pipeline).imposeOn(catalog, route.table(), rows, table.schema())).isEmpty();
    table.refresh();
    ErasedSubjects erased = ErasedSubjects.of(catalog, table, "a secret");
    return Stream.of("c-1", "c-2", "c-3").filter(each -> erased.hasText(1, each)).toList();
  }

  private TableRoute create(String pipeline, String topic) {
    var route = new TableRoute("db." + topic, 0, List.of(topic), null);
    Table table =
        catalog.createTable(
            TableIdentifier.parse(route.table()),
            new Schema(Types.NestedField.optional(1, "customer", Types.StringType.get())));
    TableInventory.mark(setOf(pipeline), table, route, TableMark.Creator.OTHER);
    return route;
  }

  private static PipelineBans bansOf(String pipeline) {
    TableSet set = setOf(pipeline);
    return new PipelineBans(pipeline, set.common().connections(), set.namespaces());
  }

  private static TableSet setOf(String name) {
    String text =
        """
        name: %s
        job: ingest
        columns: {customer: string}
        event-time: {column: _kafka_timestamp}
        source: {topic-pattern: '(.+)'}
        tables: [{table: {name: 'db.{1}'}}]
        """;
    return (TableSet)
        PipelineDefinition.of(
            new PipelineText(
                "p.yaml",
                text.formatted(name),
                Map.of("TIDEWATER_SECRET", "a secret"),
                Destination.THIS_PROCESS));
  }
}
