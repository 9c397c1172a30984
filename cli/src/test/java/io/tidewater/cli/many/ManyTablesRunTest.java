package io.tidewater.cli.many;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.ManyTables;
import io.tidewater.cli.testing.TestBroker;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Every kind of table side by side in one job, and tables that appear while it runs. */
@Tag("slow")
class ManyTablesRunTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final String MIXED =
      """
      source: {topics: [NAME], brokers: BROKERS}
      event-time: {column: at, out-of-orderness: 0s}
      columns: {id: string, n: long, at: timestamptz}
      tables:
        - {job: ingest, when: {field: type, equals: click}, table: {name: web.clicks}}
        - job: upsert
          when: {field: type, equals: order}
          upsert: {key: [id], order-by: [n]}
          table: {name: shop.orders}
        - job: history
          when: {field: type, equals: order}
          history: {key: [id]}
          table: {name: shop.order_history}
        - job: rollup
          when: {field: type, equals: click}
          rollup: {window: {tumbling: 1h}, aggregates: {clicks: count(), total: sum(n)}}
          table: {name: web.hourly}
      """;

  private ManyTables many;

  @BeforeEach
  void open(@TempDir Path directory) {
    many = new ManyTables(BROKER, directory);
  }

  @AfterEach
  void close() {
    many.close();
  }

  @Test
  void eachKindTakesItsOwnRecordsAndGoesOnFromItsTable() {
    many.write(MIXED);
    many.createTopic("NAME", 2);
    many.send(
        "NAME", 0, event("click", "a", 1, "10:05"), event("order", "o", 1, "10:06"), "{'type'");
    many.send("NAME", 1, event("order", "o", 2, "10:07"), event("click", "b", 2, "10:08"));
    many.tryToCatchUp("--parallelism", 2).exits(0);

    many.send("NAME", 0, event("click", "c", 4, "10:30"), event("click", "d", 8, "11:30"));
    many.send("NAME", 1, event("click", "e", 16, "11:40"));
    many.tryToCatchUp("--parallelism", 2).exits(0);

    assertThat(many.cells("web.clicks", "id")).containsExactly("a", "b", "c", "d", "e");
    assertThat(many.cells("shop.orders", "id n")).containsExactly("o 2");
    assertThat(many.cells("shop.order_history", "n is_current"))
        .containsExactly("1 false", "2 true");
    assertThat(many.cells("web.hourly", "clicks total")).containsExactly("3 7");
    assertThat(many.progress("shop.orders").counts())
        .contains(
            entry("read", 8L), entry("accepted", 2L), entry("dead", 1L), entry("ignored", 5L));
    assertThat(many.progress("shop.orders").watermark()).isEqualTo("2026-03-02T10:06:00Z");
    assertThat(many.progress("web.clicks").watermark()).isEqualTo("2026-03-02T11:30:00Z");

    many.send("NAME", 0, event("click", "late", 32, "10:10"));
    many.tryToCatchUp().exits(0);
    many.command("repair", "--until-caught-up").exits(0);
    assertThat(many.cells("web.hourly", "clicks total")).containsExactly("4 39");
  }

  @Test
  void topicsAndTextsThatAppearGetTablesWithNoRestart() {
    many.write(
        """
        job: ingest
        source: {topic-pattern: 'NAME\\.in\\.(.+)', brokers: BROKERS}
        event-time: {column: at}
        columns: {id: string, n: long, at: timestamptz}
        table: {name: 'by_topic.{1}'}
        tables:
          - {topics: [NAME.in.mixed], table: {name: 'by_type.{field:type}'}}
        """);
    many.createTopic("NAME.in.first", 1);
    many.send("NAME.in.first", 0, event("x", "a", 1, "10:00"));
    try (BackgroundCommand run = many.start("run", "--no-maintain", "--parallelism", 2)) {
      run.awaitThat("the first table has its row", () -> many.count("by_topic.first", "read") == 1);
      many.createTopic("NAME.in.second", 2);
      many.createTopic("NAME.in.mixed", 2);
      many.send("NAME.in.second", 1, event("x", "b", 1, "10:00"));
      many.send(
          "NAME.in.mixed", 0, event("view", "c", 1, "10:00"), event("../x", "bad", 1, "10:00"));
      run.awaitThat("a text has named a table", () -> many.count("by_type.view", "accepted") == 1);
      many.send(
          "NAME.in.mixed", 1, event("page-view", "d", 1, "10:00"), event("view", "e", 1, "10:00"));
      run.awaitThat(
          "all have their rows",
          () ->
              many.count("by_topic.second", "read") == 1
                  && many.count("by_type.view", "read") == 4
                  && many.count("by_type.page_view", "read") == 4);
      run.stop().exits(0);
    }

    assertThat(many.cells("by_type.view", "id")).containsExactly("c", "e");
    assertThat(many.cells("by_type.page_view", "id")).containsExactly("d");
    assertThat(many.cells("by_topic.second", "id")).containsExactly("b");
    assertThat(BROKER.read(many.name() + ".dead")).hasSize(1);
  }

  private static String event(String type, String id, long n, String time) {
    return "{'type':'%s','id':'%s','n':%d,'at':'2026-03-02T%s:00Z'}".formatted(type, id, n, time);
  }
}
