package io.tidewater.cli.many;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.ManyTables;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.jobs.many.ManyTablesJob;
import io.tidewater.jobs.many.RouteOptions;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.many.PipelineDefinition;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.operators.internal.routing.RouteDirectory;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Records that found no table get one later, even if the source has dropped them by then. */
@Tag("slow")
class UnroutedRecordsTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final String FILE =
      """
      job: ingest
      max-tables: %d
      source: {topics: [NAME], brokers: BROKERS}
      event-time: {column: at}
      columns: {id: string, at: timestamptz}
      tables:
        - table: {name: 'web.{field:type}'}
      """;
  private static final String ENTRY =
      """
        - {when: {field: type, equals: no/name}, table: {name: web.odd}}
      """;

  private ManyTables many;
  private Path file;

  @BeforeEach
  void open(@TempDir Path directory) {
    many = new ManyTables(BROKER, directory);
    file = many.write(FILE.formatted(1));
  }

  @AfterEach
  void close() {
    many.close();
  }

  @Test
  void aHigherLimitOrANewEntryGivesThemTheirTableOnce() throws Exception {
    many.createTopic("NAME", 1);
    send("view a");
    many.tryToCatchUp().exits(0);
    send("click b", "buy c", "no/name d", "click e", "click f", "share g", "view h");
    many.tryToCatchUp().exits(0);
    assertThat(BROKER.read(many.name() + ".dead")).hasSize(6);
    dropBefore(5);

    many.write(FILE.formatted(5) + ENTRY);
    // A start that ends before its first commit must leave nothing to be copied again.
    prepareEveryRoute();
    many.tryToCatchUp().exits(0);
    assertThat(BROKER.read(many.name() + ".dead")).hasSize(10);
    assertThat(many.cells("web.click", "id")).containsExactly("f");
    assertThat(many.cells("web.share", "id")).containsExactly("g");
    assertThat(backlogs())
        .isEqualTo(
            Map.of("web.view", 0L, "web.click", 2L, "web.buy", 1L, "web.share", 0L, "web.odd", 1L));

    many.command("replay", "--until-caught-up").exits(0);
    many.tryToCatchUp().exits(0);
    assertThat(many.cells("web.view", "id")).containsExactly("a", "h");
    assertThat(many.cells("web.click", "id _kafka_offset")).containsExactly("b 1", "e 4", "f 5");
    assertThat(many.cells("web.buy", "id")).containsExactly("c");
    assertThat(many.cells("web.odd", "id")).containsExactly("d");
    assertThat(backlogs().values()).containsOnly(0L);
    assertThat(BROKER.read(many.name() + ".dead")).hasSize(10);
  }

  private void prepareEveryRoute() throws Exception {
    var options =
        new RouteOptions(
            RunOptions.OnMissing.STOP,
            null,
            RunOptions.OpenWindows.KEEP,
            null,
            RunOptions.OnHarm.REFUSE);
    Set<String> topics = Set.of(many.name());
    try (RouteDirectory.Session session =
        ManyTablesJob.live(set(), topics, options).flow().source().directory().open()) {
      for (var wanted : session.wanted(topics).entrySet()) {
        assertThat(session.prepare(wanted.getKey(), wanted.getValue())).isPresent();
      }
    }
  }

  private Map<String, Long> backlogs() {
    TableSet set = set();
    return TableInventory.find(set, many.catalog()).stream()
        .collect(
            Collectors.toMap(
                TableRoute::table,
                route ->
                    PipelineProgress.read(set.fileOf(route).pipeline(), many.catalog())
                        .ofReplay()
                        .backlog()));
  }

  private TableSet set() {
    return ((TableSet) PipelineDefinition.read(file, Map.of()))
        .withCatalog(many.catalogProperties());
  }

  private void dropBefore(long offset) throws Exception {
    try (Admin admin = BROKER.kafka().admin()) {
      admin
          .deleteRecords(
              Map.of(new TopicPartition(many.name(), 0), RecordsToDelete.beforeOffset(offset)))
          .all()
          .get();
    }
  }

  private void send(String... events) {
    many.send(
        "NAME",
        0,
        Stream.of(events)
            .map(
                event ->
                    "{'type':'%s','id':'%s','at':'2021-03-02T10:00:00Z'}"
                        .formatted((Object[]) event.split(" ", -1)))
            .toArray(String[]::new));
  }
}
