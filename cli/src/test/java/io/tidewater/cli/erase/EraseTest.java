package io.tidewater.cli.erase;

import static io.tidewater.cli.erase.Erasing.event;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.erase.Remains.Find;
import io.tidewater.cli.erase.Remains.Place;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.operators.format.internal.rules.Tokens;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Erasure leaves no trace in any file, whatever the job, and changes nobody else's rows. */
@Tag("slow")
class EraseTest {
  private static final String FIRST = "aa-subject";
  private static final String LAST = "zz-subject";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  private Erasing erasing;
  private TestPipeline pipeline;
  private final List<String> sent = new ArrayList<>();

  @BeforeEach
  void open() {
    pipeline = new TestPipeline(BROKER, directory, 1);
    erasing = new Erasing(pipeline);
  }

  @AfterEach
  void close() {
    erasing.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"partition-by: id", "partition-by: day(at), format-version: 3"})
  void aKeyLeavesARunningUpsertAndDoesNotComeBack(String layout) throws Exception {
    pipeline.withTable(layout).with("unknown-fields", "reject");
    send(event(FIRST, 1), event(LAST, 1), event("kept", 1), event("gone", 1), event("moving", 1));
    send(event(FIRST, 1_000_000, "surprise", 1), event("replayed", 1, "surprise", 1));
    int rounds;
    try (BackgroundCommand run = erasing.start("run", "--parallelism", 2)) {
      pipeline.awaitRead(run, sent.size());
      send(event(FIRST, 2), event(LAST, 2, "op", "delete"), event("gone", 2, "op", "delete"));
      pipeline.awaitRead(run, sent.size());
      for (String subject : List.of(FIRST, LAST)) {
        assertThat(Remains.in(erasing.home(), subject))
            .map(Find::place)
            .contains(Place.ROW, Place.FOOTER, Place.AVRO);
      }
      assertThat(Remains.in(erasing.home(), LAST))
          .anyMatch(find -> find.file().contains("_tombstones"));

      rounds =
          eraseWhileSending(
              run,
              round ->
                  List.of(
                      event(FIRST, 2 + round),
                      event("moving", 2 + round),
                      event(LAST, 2 + round, "op", round % 2 == 0 ? "delete" : "put"),
                      event("passing", round, "op", "delete")),
              "id",
              FIRST,
              LAST);
    }
    List<String> others = List.of("kept 1", "moving " + (2 + rounds));
    assertThat(erasing.rows("id", "revision")).containsExactlyInAnyOrderElementsOf(others);

    send(sent.toArray(String[]::new));
    erasing.catchUp("run");
    pipeline.with("unknown-fields", "ignore");
    erasing.catchUp("replay");
    assertThat(erasing.rows("id", "revision"))
        .containsExactlyInAnyOrder(others.get(0), others.get(1), "replayed 1");
    assertThat(Remains.in(erasing.home(), FIRST, LAST)).isEmpty();
  }

  @Test
  void severalNumbersLeaveARunningIngestOnFormat2() throws Exception {
    long low = 770_000_000_000_001L;
    long high = 990_000_000_000_001L;
    long other = 880_000_000_000_001L;
    pipeline
        .appending()
        .withTable("format-version: 2")
        .with("columns", "{id: string, revision: long, customer: long, at: timestamptz}");
    IntFunction<List<String>> orders =
        round ->
            List.of(
                event("a", round, "customer", low), event("b", round, "customer", other),
                event("c", round, "customer", high), event("d", round));
    send(orders.apply(0).toArray(String[]::new));
    int rounds;
    try (BackgroundCommand run = erasing.start("run")) {
      pipeline.awaitRead(run, sent.size());
      assertThat(Remains.in(erasing.home(), high))
          .map(Find::place)
          .contains(Place.ROW, Place.FOOTER, Place.AVRO);
      rounds = eraseWhileSending(run, orders, "customer", low, high);
    }
    assertThat(erasing.rows("id", "revision", "customer"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(0, rounds)
                .boxed()
                .flatMap(round -> Stream.of("b " + round + " " + other, "d " + round + " null"))
                .toList());
  }

  @Test
  void aGroupLeavesBothTablesOfARollupAndItsOpenWindow() throws Exception {
    pipeline
        .without("upsert")
        .with("job", "rollup")
        .with(
            "rollup",
            "{window: {session: 1m}, group-by: [id], aggregates: {total: sum(revision)}}");
    String closed = "{\"id\":\"%s\",\"revision\":%d,\"at\":\"2026-01-01T00:00:00Z\"}";
    send(
        closed.formatted(FIRST, 1), closed.formatted("kept", 2), event(FIRST, 3), event("kept", 4));
    erasing.catchUp("run");
    assertThat(Remains.in(erasing.home(), FIRST))
        .filteredOn(find -> find.place() == Place.ROW)
        .anyMatch(find -> find.file().contains("/orders/"))
        .anyMatch(find -> find.file().contains("/orders_events/"));

    JsonNode receipt = erasing.erase("id", FIRST);
    assertThat(receipt.required("tables"))
        .map(JsonNode::asText)
        .containsExactly("shop.orders_events", "shop.orders");
    assertThat(receipt.requiredAt("/removed/rows").asInt()).isEqualTo(3);
    assertThat(receipt.required("out_of_reach").toString())
        .contains("Source topic " + pipeline.name(), "aggregates");

    assertThat(Remains.in(erasing.home(), FIRST)).isEmpty();

    erasing.cli().run(pipeline.arguments("run", "--drain")).exits(0);
    assertThat(erasing.rows("id", "total")).containsExactlyInAnyOrder("kept 2", "kept 4");
    assertThat(Remains.in(erasing.home(), FIRST)).isEmpty();
  }

  @Test
  void aTagFailsTheProofAndASecondCallFinishesWhatACrashLeft() throws Exception {
    // With this property, Iceberg writes partition values into the table's metadata files.
    pipeline.withTable(
        "partition-by: id, format-version: 2, properties: {write.summary.partition-limit: '10'}");
    send(event(FIRST, 1), event("kept", 1));
    pipeline.catchUp();
    Table table = pipeline.table();
    table.manageSnapshots().createTag("quarter-end", table.currentSnapshot().snapshotId()).commit();
    assertThat(Remains.in(erasing.home(), FIRST)).map(Find::place).contains(Place.ROW, Place.JSON);

    erasing.banOnly(FIRST);
    assertThat(pipeline.tryToCatchUp().exits(1).err()).contains("TIDEWATER_SECRET");

    Outcome failed = erasing.tryToErase("--column", "id", "--value", FIRST).exits(1);
    assertThat(failed.toString()).doesNotContain(FIRST);
    assertThat(Json.parse(failed.out()).requiredAt("/proof/passed").asBoolean()).isFalse();
    assertThat(Json.parse(failed.out()).requiredAt("/proof/traces").toString())
        .contains("tag quarter-end");

    pipeline.table().manageSnapshots().removeTag("quarter-end").commit();
    erasing.erase("id", FIRST);
    assertThat(Remains.in(erasing.home(), FIRST)).isEmpty();
    assertThat(erasing.rows("id")).containsExactly("kept");
  }

  @Test
  void anyScalarColumnIdentifiesASubject() throws Exception {
    String uuid = "123e4567-e89b-12d3-a456-426614174000";
    Map<String, String> values =
        Map.of(
            "mail",
            FIRST,
            "device",
            uuid,
            "price",
            "4711.50",
            "born",
            "1971-02-03",
            "seen",
            "1999-02-03T04:05:06.000007Z",
            "print",
            "AQIDBA==",
            "small",
            "-47114711",
            "added",
            LAST);
    pipeline
        .with(
            "columns",
            "{id: string, revision: long, at: timestamptz, mail: string, device: uuid, price: 'decimal(9,2)', born: date, seen: timestamptz, print: binary, small: int, who: 'struct<name: string>'}")
        .with("unknown-fields", "add")
        .with("privacy", "{tokenize: [mail]}");
    values.forEach((column, value) -> send(event("by " + column, 1, column, value)));
    send(
        event("by struct", 1, "who", Map.of("name", "nested-subject")),
        event("kept", 1, "mail", "other"));
    erasing.catchUp("run");
    String token = new Tokens(Erasing.SECRET).of(FIRST);
    assertThat(Remains.in(erasing.home(), token)).isNotEmpty();
    pipeline
        .table()
        .updateSchema()
        .renameColumn("born", "birthday")
        .renameColumn("small", "tiny")
        .commit();

    Cli otherSecret = new Cli(erasing.home(), Map.of("TIDEWATER_SECRET", "another"));
    assertThat(
            otherSecret
                .run(pipeline.arguments("erase", "--column", "mail", "--value", FIRST))
                .exits(1)
                .err())
        .contains("another TIDEWATER_SECRET");
    values.forEach(
        (column, value) ->
            assertThat(
                    erasing
                        .erase(column.replace("small", "tiny"), value)
                        .requiredAt("/removed/rows")
                        .asInt())
                .as(column)
                .isEqualTo(1));
    erasing
        .cli()
        .pipe(
            "\uFEFFnested-subject\r\n\r\nnobody\n".getBytes(UTF_8),
            pipeline.arguments("erase", "--column", "who.name", "--values-file", "-"))
        .exits(0);
    assertThat(erasing.rows("id")).containsExactly("kept");

    send(sent.toArray(String[]::new));
    erasing.catchUp("run");
    assertThat(erasing.rows("id")).containsExactly("kept");
    assertThat(Remains.in(erasing.home(), token, FIRST, LAST, "nested-subject")).isEmpty();
  }

  @Test
  void mistakesChangeNothingAndAreToldWithoutTheValue() throws Exception {
    assertRefused(erasing.tryToErase("--column", "id", "--value", FIRST), "does not exist");
    send(event("kept", 1));
    pipeline.catchUp();
    assertRefused(
        pipeline.command("erase", "--column", "id", "--value", FIRST), "TIDEWATER_SECRET");
    assertRefused(
        erasing.tryToErase("--column", "revision", "--value", 1, "--value", FIRST),
        "Value 2 does not fit");
    assertRefused(erasing.tryToErase("--column", "revision", "--value", 1), "orders the versions");
    assertRefused(erasing.tryToErase("--column", FIRST, "--value", "id"), "id, revision, at");
    assertRefused(erasing.tryToErase("--column", "id", "--value", "Ann", FIRST), "Quote");
    assertRefused(erasing.tryToErase("--column", "id", "--valeu=" + FIRST), "--value");
    assertRefused(erasing.tryToErase("--column", "id", "--value", ""), "empty");
    assertRefused(erasing.tryToErase("--column", "id", "--value", FIRST + "\uFFFD"), "locale");
    assertRefused(erasing.tryToErase("--column", "id"), "no value");
    assertRefused(erasing.tryToErase("--column", "id", "--values-file", FIRST), "no such file");
    assertRefused(
        erasing.cli().run("erase", "--column", "id", "--value", "Ann", FIRST), "pipeline file");
    assertRefused(erasing.cli().run("erse", "p.yaml", "--value", FIRST), "erase");
    Object[] piped = pipeline.arguments("erase", "--column", "id", "--values-file", "-");
    assertRefused(erasing.cli().pipe(FIRST.getBytes(StandardCharsets.UTF_16LE), piped), "UTF-8");
    assertRefused(
        erasing.cli().pipe((FIRST + "\n").repeat(100_001).getBytes(UTF_8), piped), "at most");

    assertThat(pipeline.table().properties().keySet()).noneMatch(key -> key.contains("erased"));
    assertThat(Remains.in(erasing.home(), FIRST)).isEmpty();
  }

  private static void assertRefused(Outcome outcome, String reason) {
    assertThat(outcome.exits(2).err()).contains(reason).doesNotContain(FIRST);
  }

  /**
   * Sends a round for each commit, until one after the erasure, and stops the run. Returns how
   * many.
   */
  private int eraseWhileSending(
      BackgroundCommand run, IntFunction<List<String>> events, String column, Object... subjects)
      throws IOException {
    var receipt =
        CompletableFuture.supplyAsync(
            () -> erasing.erase(column, subjects), work -> new Thread(work).start());
    int round = 0;
    for (boolean erased = false; !erased; ) {
      erased = receipt.isDone();
      send(events.apply(++round).toArray(String[]::new));
      pipeline.awaitRead(run, sent.size());
    }
    assertThat(receipt.join().requiredAt("/removed/files_deleted").asInt()).isPositive();
    assertThat(receipt.join().required("action").isNull()).isTrue();
    assertThat(Remains.besideAJobIn(erasing.home(), subjects)).isEmpty();
    assertThat(run.stop().exits(0).err()).doesNotContain("Restarting");
    assertThat(Remains.in(erasing.home(), subjects)).isEmpty();
    return round;
  }

  private void send(String... values) {
    pipeline.send(0, values);
    sent.addAll(List.of(values));
  }
}
