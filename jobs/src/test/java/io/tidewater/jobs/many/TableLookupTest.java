package io.tidewater.jobs.many;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.many.PipelineDefinition;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableMark;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.pipeline.yaml.PipelineText;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import io.tidewater.operators.kafka.KafkaAccess;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class TableLookupTest {
  private static final String FILE =
      """
      name: p
      job: ingest
      columns: {id: string, at: timestamptz}
      event-time: {column: at}
      source: {topic-pattern: 'in\\.(.+)'}
      tables:
        - {table: {name: 'mirror.{1}'}}
        - {topics: [in.clicks], table: {name: web.clicks}}
        - job: rollup
          topics: [in.clicks]
          rollup: {window: {tumbling: 1h}, aggregates: {n: count()}}
          table: {name: web.hourly}
      """;

  private final InMemoryCatalog catalog = new InMemoryCatalog();
  private final TableSet set =
      (TableSet)
          PipelineDefinition.of(
              new PipelineText("p.yaml", FILE, Map.of(), Destination.THIS_PROCESS));
  private final TableLookup lookup =
      new TableLookup(new WithoutBrokers(set, catalog), TableLookup.Reach.CATALOG);
  private final TableRoute orders = new TableRoute("mirror.orders", 0, List.of("in.orders"), null);

  private record WithoutBrokers(TableSet set, Catalog catalog) implements ConnectedTables {
    @Override
    public KafkaAccess kafka() {
      throw new AssertionError("The brokers were asked");
    }
  }

  @BeforeEach
  void createTables() {
    catalog.initialize("test", Map.of());
    catalog.createNamespace(Namespace.of("mirror"));
    var schema = new Schema(Types.NestedField.optional(1, "id", Types.StringType.get()));
    catalog.createTable(TableIdentifier.parse("mirror.foreign"), schema);
    TableInventory.mark(
        set,
        catalog.createTable(TableIdentifier.parse(orders.table()), schema),
        orders,
        TableMark.Creator.OTHER);
  }

  @AfterEach
  void close() throws IOException {
    catalog.close();
  }

  @Test
  void namesATableThatExistsOrIsFixedOrIsKeptBesideOne() throws Exception {
    assertThat(option("--table", "mirror.orders").routeIn(lookup)).contains(orders);
    assertThat(option("--table", "web.clicks").oneRouteIn(lookup).topics())
        .containsExactly("in.clicks");
    assertThat(option("--table", "web.hourly_events").oneRouteIn(lookup).table())
        .isEqualTo("web.hourly");
    assertThat(option().routeIn(lookup)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "mirror.order | Did you mean mirror.orders?",
        "Mirror.Orders | Did you mean mirror.orders?",
        "clicks | Did you mean web.clicks?",
        "mirror.foreign | The tables are mirror.orders, web.clicks, web.hourly.",
        "mirror.orders.snapshots | The tables are mirror.orders, web.clicks, web.hourly.",
        ".. | The tables are mirror.orders, web.clicks, web.hourly."
      })
  void refusesAnyOtherName(String name, String hint) {
    assertThatThrownBy(() -> option("--table", name).routeIn(lookup))
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith("The pipeline has no table")
        .hasMessageEndingWith(hint);
  }

  @Test
  void aCommandForOneTableAsksForIt() {
    assertThatThrownBy(() -> option().oneRouteIn(lookup))
        .hasMessageContainingAll("--table NAME", "mirror.orders, web.clicks, web.hourly.");
  }

  @Test
  void aLonePipelineMustHaveTheName() throws Exception {
    Pipeline hourly = set.fileOf(lookup.named("web.hourly")).pipeline();

    option().requireToName(hourly);
    option("--table", "web.hourly").requireOutput(hourly);
    option("--table", "web.hourly_events").requireToName(hourly);
    assertThatThrownBy(() -> option("--table", "web.clicks").requireToName(hourly))
        .isInstanceOf(InputException.class);
    assertThatThrownBy(() -> option("--table", "web.hourly_events").requireOutput(hourly))
        .hasMessageContaining("holds the events of table web.hourly");
  }

  private static TableOption option(String... arguments) {
    return CommandLine.populateCommand(new TableOption(), arguments);
  }
}
