package io.tidewater.cli.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.rollup.CrashingCatalog;
import io.tidewater.cli.rollup.CrashingCatalog.Moment;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class BackfillTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final String LONG_AGO = "2019-01-01T00:00:00Z";
  private static final String LATELY = "2020-03-02T10:00:00Z";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  private record Order(String id, int revision, boolean deletes, String origin) {
    String json() {
      return Json.text(
          Map.of(
              "id",
              id,
              "revision",
              revision,
              "op",
              deletes ? "delete" : "set",
              "origin",
              origin,
              // A backfill's times must not count, even where they are ahead.
              "at",
              origin.equals("live") ? LATELY : "2021-01-01T00:00:00Z"));
    }
  }

  @BeforeEach
  void createPipeline() {
    pipeline =
        new TestPipeline(BROKER, directory, 1)
            .with("columns", "{id: string, revision: long, origin: string, at: timestamptz}");
  }

  @Test
  void aBackfillThatRacesTheLiveJobGivesTheOraclesTable() throws IOException {
    System.out.println("-Dseed=" + SEED);
    Random random = new Random(SEED);
    Random ofFiles = new Random(random.nextLong());
    List<Order> all = new ArrayList<>();
    try (BackgroundCommand live = pipeline.withUpkeep().start("--parallelism", 2)) {
      AtomicInteger sent = new AtomicInteger();
      AtomicInteger least = new AtomicInteger();
      Runnable send =
          () -> {
            List<Order> some = orders(random, 50, "live", least.get(), 6);
            all.addAll(some);
            pipeline.send(0, some.stream().map(Order::json).toArray(String[]::new));
            sent.addAndGet(some.size());
          };
      send.run();
      pipeline.awaitRead(live, sent.get());
      for (int round = 0; round < 3; round++) {
        // A file reaches one revision further, so it wins some keys however much is sent meanwhile.
        List<Order> old = orders(ofFiles, 1000, "file-" + round, least.addAndGet(3), 7);
        all.addAll(old);
        try (BackgroundCommand backfill =
            pipeline
                .cli()
                .start(
                    pipeline.arguments(
                        "backfill",
                        "--source-file",
                        file(old.stream().map(Order::json).toArray(String[]::new))))) {
          backfill.awaitThat(
              "it has ended",
              () -> {
                send.run();
                return backfill.hasEnded();
              });
          backfill.outcome().exits(0);
        }
      }
      pipeline.awaitRead(live, sent.get());
      live.stop().exits(0);
    }

    Map<String, Order> newest = new TreeMap<>();
    Comparator<Order> order =
        Comparator.comparingInt(Order::revision).thenComparing(each -> each.origin.equals("live"));
    all.forEach(
        each ->
            newest.merge(
                each.id,
                each,
                (earlier, later) -> order.compare(earlier, later) > 0 ? earlier : later));
    assertThat(pipeline.cells("id revision origin"))
        .containsExactlyInAnyOrderElementsOf(
            newest.values().stream()
                .filter(each -> !each.deletes)
                .map(each -> each.id + " " + each.revision + " " + each.origin)
                .toList())
        .anyMatch(row -> row.endsWith("live"))
        .anyMatch(row -> row.contains("file"));
    assertThat(pipeline.status().required("watermark").asText()).isEqualTo("2020-03-02T09:59:40Z");
    pipeline.command("audit").exits(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"_kafka_offset", "_kafka_timestamp"})
  void underKafkasOrderEveryLiveRowWins(String order) throws IOException {
    pipeline
        .with("upsert", "{key: id, order-by: %s}".formatted(order))
        .send(0, event("a", "live", LATELY));
    pipeline.catchUp();
    backfill(
            event("b", "first", LONG_AGO), event("b", "old", LONG_AGO), event("a", "old", LONG_AGO))
        .exits(0);
    assertThat(pipeline.cells("id origin")).containsExactly("a live", "b old");
    backfill(event("b", "later", LONG_AGO)).exits(0);
    assertThat(pipeline.cells("id origin")).containsExactly("a live", "b later");
  }

  @Test
  void appendedRowsAreLoadedOnceHoweverOftenItIsRun() throws IOException {
    var switches = CrashingCatalog.install(pipeline.appending());
    String[] twins = {event("a", "old", LONG_AGO), event("a", "old", LONG_AGO)};
    switches.arm("orders", Moment.AFTER_COMMIT, false);
    backfill(twins).exits(1);
    assertThat(switches.reset("orders", Moment.AFTER_COMMIT)).isTrue();

    assertThat(backfill(twins).exits(0).err()).contains("had loaded 2");
    backfill(event("b", "old", LONG_AGO)).exits(0);
    backfill(twins).exits(0);
    assertThat(backfill(event("c", "old", LONG_AGO), twins[0]).exits(2).err())
        .contains("would be doubled");
    assertThat(pipeline.cells("id")).containsExactly("a", "a", "b");
    pipeline
        .command("backfill", "--source-file", directory.resolve("old.jsonl"), "--allow-repeats")
        .exits(0);
    assertThat(pipeline.cells("id")).containsExactly("a", "a", "a", "b", "c");
    assertThat(pipeline.status().required("watermark").isNull()).isTrue();
  }

  @Test
  void recordsThatTheTableHasOrWillGetAreNotAppendedAgain() throws IOException {
    String stored = event("stored", "live", LATELY);
    String held = event("held", "live", LONG_AGO);
    String unread = event("unread", "live", LATELY);
    String old = event("old", "live", LATELY);
    pipeline.appending().with("late", "{policy: hold}").send(0, stored, held);
    pipeline.catchUp();
    pipeline.send(0, unread);

    assertThat(backfill(old, stored, held, unread).exits(2).err())
        .contains("(3, with event times from " + LONG_AGO + " to " + LATELY, "--force");
    String withoutOrigin = Json.text(Map.of("id", "stored", "at", LATELY));
    assertThat(backfill(withoutOrigin).exits(2).err()).contains("would be doubled");
    backfill(old, event("stored", "live", LONG_AGO)).exits(0);
    assertThat(pipeline.cells("id")).containsExactly("old", "stored", "stored");

    pipeline.command("backfill", "--source-file", file(unread), "--force").exits(0);
    assertThat(pipeline.cells("id")).contains("unread");
  }

  @Test
  void anAppendedRowIsNotDoubledWhenTheFileGivesItAnotherPartition() throws IOException {
    pipeline.appending().withTable("partition-by: [day(at)]");
    backfill(event("a", "old", LATELY), event("b", "old", "never")).exits(0);
    pipeline.with(
        "columns",
        "{id: string, revision: long, origin: string, at: {type: timestamptz, from: since}}");
    pipeline.command("backfill", "--source-file", directory.resolve("old.jsonl")).exits(0);
    assertThat(pipeline.cells("id at")).containsExactly("a " + LATELY, "b " + LONG_AGO);
  }

  @Test
  void badRecordsAreDeadLettersThatAnotherBackfillTakes() throws IOException {
    assertThat(backfill("{}", "nonsense").exits(2).err()).contains("Nothing was loaded");
    assertThat(
            backfill(event("b", "old", "01/01/2019"), event("a", "old", LONG_AGO)).exits(0).out())
        .contains("2 read, 1 accepted, 1 dead");
    assertThat(pipeline.deadLetters())
        .singleElement()
        .satisfies(letter -> assertThat(letter.required("topic").asText()).startsWith("backfill:"));
    assertThat(pipeline.status().at("/replay/backlog").asInt()).isOne();

    pipeline.with(
        "columns",
        "{id: string, revision: long, origin: string, at: {type: timestamptz, from: since}}");
    pipeline.command("replay", "--until-caught-up").exits(0);
    assertThat(pipeline.status().at("/replay/ignored.backfill").asInt()).isOne();
    pipeline.command("backfill", "--source-file", directory.resolve("old.jsonl")).exits(0);
    assertThat(pipeline.cells("id")).containsExactly("a", "b");
  }

  @Test
  void aTablesColumnsAreTakenByTheirOwnNamesAndLoseToEveryChangeOfALog() {
    String columns =
        "{id: string, price: {type: 'decimal(9,2)', format: base64}, city: {type: string, from: home.city}, tags: list<string>, at: {type: timestamptz, unit: micros}}";
    pipeline.appending().with("columns", columns).with("table", "{name: shop.archive}");
    pipeline.send(
        0,
        Stream.of("a", "b")
            .map(
                id ->
                    Json.text(
                        Map.of(
                            "id",
                            id,
                            "price",
                            "BNI=",
                            "home",
                            Map.of("city", "Oslo"),
                            "card",
                            "4242",
                            "note",
                            List.of(Map.of("n", new BigDecimal("0.1234567890123456789012"))),
                            "tags",
                            List.of("x"),
                            "at",
                            1_000_001)))
            .toArray(String[]::new));
    pipeline.catchUp();

    try (TestPipeline mirror = new TestPipeline(BROKER, directory, 1)) {
      mirror
          .withSource("format", "debezium-json")
          .without("event-time")
          .with("columns", columns)
          .with("upsert", "{key: id}")
          .with("privacy", "{drop: card}");
      mirror.send(
          0,
          Json.text(
              Map.of(
                  "op", "u", "after", Map.of("id", "a"), "source", Map.of("lsn", 1, "ts_ms", 1))));
      mirror.catchUp();
      mirror.command("backfill", "--source-table", "shop.archive").exits(0);

      assertThat(mirror.cells("id price city at _extra"))
          .containsExactly(
              "a null null null null",
              "b 12.34 Oslo 1970-01-01T00:00:01.000001Z {\"note\":[{\"n\":0.1234567890123456789012}]}");
      assertThat(mirror.command("backfill", "--source-table", "shop.orders").exits(2).err())
          .contains("own tables");
      assertThat(mirror.command("backfill", "--source-table", "shop.none").exits(2).err())
          .contains("no table shop.none");
      mirror.command("backfill").exits(2);
    }
  }

  private static List<Order> orders(
      Random random, int count, String origin, int leastRevision, int revisions) {
    return Stream.generate(
            () ->
                new Order(
                    "o-" + random.nextInt(300),
                    leastRevision + random.nextInt(revisions),
                    random.nextInt(5) == 0,
                    origin))
        .limit(count)
        .toList();
  }

  private static String event(String id, String origin, String at) {
    return Json.text(
        new TreeMap<>(
            Map.of("id", id, "revision", 1, "origin", origin, "at", at, "since", LONG_AGO)));
  }

  private Outcome backfill(String... lines) throws IOException {
    return pipeline.command("backfill", "--source-file", file(lines));
  }

  private Path file(String... lines) throws IOException {
    return Files.write(directory.resolve("old.jsonl"), List.of(lines));
  }
}
