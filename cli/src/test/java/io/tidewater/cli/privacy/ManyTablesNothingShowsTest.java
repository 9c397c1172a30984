package io.tidewater.cli.privacy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.erase.Remains;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.ManyTables;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.jobs.launch.SideTopicJob;
import io.tidewater.jobs.many.ManyTablesJob;
import io.tidewater.jobs.many.RouteOptions;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.many.PipelineDefinition;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.wiring.FlinkSettings;
import io.tidewater.operators.format.internal.rules.Tokens;
import io.tidewater.operators.internal.routing.Route;
import io.tidewater.operators.internal.routing.RouteDirectory;
import io.tidewater.operators.side.Seal;
import io.tidewater.operators.side.SideFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Privacy and erasure hold across the tables of one topic, including those that come later. */
@Tag("slow")
class ManyTablesNothingShowsTest {
  private static final String SECRET = "pepper-7f3a";
  private static final String SUBJECT = "c-4711";
  private static final String MAIL = "ann@example.com";
  private static final String CARD = "4111-1111";
  private static final String FILE =
      """
      job: ingest
      source: {topics: [NAME], brokers: BROKERS}
      event-time: {column: at, out-of-orderness: 0s}
      late: {policy: hold}
      unknown-fields: ignore
      columns: {id: string, at: timestamptz}
      tables:
        - job: upsert
          when: {field: type, equals: order}
          columns: {id: string, customer: string, mail: string, at: timestamptz}
          privacy: {tokenize: [mail], drop: [card]}
          upsert: {key: [id], order-by: [at]}
          table: {name: shop.orders}
        - {when: {field: type, equals: click}, table: {name: web.clicks}}
        - when: {field: type, equals: log}
          unknown-fields: add
          privacy: {drop: [card, mail]}
          table: {name: 'logs.{field:app}'}
      """;
  private static final String LATER_ENTRY =
      """
        - columns: {id: string, customer: string, at: timestamptz}
          late: {policy: apply}
          privacy: {tokenize: [customer]}
          table: {name: archive.everything}
      """;

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  private ManyTables many;
  private Cli cli;
  private final StringBuilder printed = new StringBuilder();
  private int sent;

  @BeforeEach
  void open() {
    many = new ManyTables(BROKER, directory);
    cli = new Cli(many.cli().home(), Map.of("TIDEWATER_SECRET", SECRET));
    many.createTopic("NAME", 1);
  }

  @AfterEach
  void close() {
    many.close();
  }

  @Test
  void noPrivateFieldAndNoErasedSubjectIsInAnyTableTopicOrLog() throws IOException {
    many.write(FILE);
    send("order o c-1 12:00 a", "click k c-1 12:00 a", "log l c-1 12:00 a");
    try (BackgroundCommand run = cli.start(many.arguments("run", "--no-maintain"))) {
      awaitRead(run, "shop.orders", "web.clicks", "logs.a");
      sendRound("before", "a");
      awaitRead(run, "shop.orders", "web.clicks", "logs.a");
      assertThat(opened()).contains(SUBJECT, MAIL, CARD);
      JsonNode dryRun =
          Json.parse(
              command(
                      "erase",
                      "--column",
                      "customer",
                      "--value",
                      SUBJECT,
                      "--value",
                      "nobody",
                      "--dry-run")
                  .out());
      assertThat(dryRun.requiredAt("/would_remove/side_records").asInt()).isEqualTo(3);
      assertThat(dryRun.required("unmatched")).hasToString("[2]");

      JsonNode receipt = eraseBeside(run);
      assertThat(receipt.required("tables")).hasToString("[\"logs.a\",\"shop.orders\"]");
      assertThat(receipt.required("tables_without_column")).hasToString("[\"web.clicks\"]");
      assertThat(receipt.requiredAt("/removed/rows").asInt()).isEqualTo(2);
      assertThat(receipt.requiredAt("/removed/side_records").asInt()).isEqualTo(3);
      assertThat(opened()).doesNotContain(SUBJECT);

      // The table of this app is new, and gets the column from the subject's own record.
      sendRound("after", "b");
      awaitRead(run, "shop.orders", "web.clicks", "logs.a", "logs.b");
      printed.append(run.stop().exits(0));
    }
    assertThat(many.cells("logs.b", "id customer")).containsExactly("after cus-2");

    many.write(FILE + LATER_ENTRY);
    command("run", "--until-caught-up", "--no-maintain");
    command("repair", "--until-caught-up");
    Tokens tokens = new Tokens(SECRET);
    assertThat(many.cells("archive.everything", "customer"))
        .contains(tokens.of("cus-2"))
        .doesNotContain(tokens.of(SUBJECT));
    assertThat(many.cells("web.clicks", "id"))
        .as("the subject's late clicks, which do not name it")
        .containsExactly("after", "before", "k");
    assertThat(opened()).contains("cus-2").doesNotContain(SUBJECT);
    assertThat(BROKER.text(sideTopics()))
        .contains("sealed")
        .doesNotContain(SUBJECT, MAIL, CARD, "cus-2");
    assertThat(Remains.in(cli.home(), SUBJECT, tokens.of(SUBJECT), MAIL, CARD, SECRET)).isEmpty();

    long copies = opened().lines().filter(line -> line.contains("cus-2")).count();
    JsonNode ofOne =
        Json.parse(
            command("erase", "--table", "shop.orders", "--column", "customer", "--value", "cus-2")
                .out());
    assertThat(ofOne.required("out_of_reach").toString()).contains("other tables");
    assertThat(many.cells("shop.orders", "customer")).containsOnly("c-1");
    assertThat(many.cells("logs.b", "customer")).containsExactly("cus-2");
    assertThat(opened().lines().filter(line -> line.contains("cus-2")))
        .as("all but the table's own two")
        .hasSize((int) copies - 2);

    many.write(
        FILE + "  - {columns: {customer: date, at: timestamptz}, table: {name: 'dated.{topic}'}}");
    printed.append(cli.run(many.arguments("run", "--until-caught-up", "--no-maintain")).exits(1));
    assertThat(printed.toString()).contains("Run those erasures again");
    assertThat(command("erase", "--column", "customer", "--value", SUBJECT).out())
        .contains("dated.");

    printed.append(cli.run(many.arguments("erase", "--column", SUBJECT, "--value", "x")).exits(2));
    printed.append(
        cli.run(many.arguments("erase", "--table", SUBJECT, "--column", "id", "--value", "x"))
            .exits(2));
    assertThat(printed.toString())
        .contains("at least one of the pipeline's tables")
        .doesNotContain(SUBJECT, MAIL, CARD, SECRET);
  }

  @Test
  void whatTravelsOnAClusterHoldsNoSecret() throws Exception {
    Path password = Files.writeString(directory.resolve("password"), "hunter2");
    Map<String, String> catalog = new HashMap<>(many.catalogProperties());
    catalog.put("token", "${file:" + password + "}");
    Path file =
        many.write(
            FILE.replace("tokenize: [mail], ", "")
                    .replace(
                        "BROKERS",
                        "BROKERS, properties: {ssl.key.password: '${file:" + password + "}'}")
                + "catalog: "
                + Json.text(catalog));
    TableSet set = (TableSet) PipelineDefinition.readForCluster(file);
    var options =
        new RouteOptions(
            RunOptions.OnMissing.STOP,
            null,
            RunOptions.OpenWindows.KEEP,
            null,
            RunOptions.OnHarm.REFUSE);
    Set<String> topics = Set.of(many.name());

    List<Object> travelling = new ArrayList<>(List.of(set));
    for (ManyTablesJob job :
        List.of(
            ManyTablesJob.live(set, topics, options),
            ManyTablesJob.side(set, SideTopicJob.REPAIR, options, null),
            ManyTablesJob.side(set, SideTopicJob.REPLAY, options, null))) {
      var environment =
          new StreamExecutionEnvironment(FlinkSettings.of(set.common(), new Configuration()));
      job.addTo(environment);
      travelling.add(environment.getStreamGraph().getJobGraph());
      try (RouteDirectory.Session session = job.flow().source().directory().open()) {
        for (var wanted : session.wanted(topics).entrySet()) {
          // Its sinks are all that the messages to the writers and the committer add to rows.
          travelling.add(session.prepare(wanted.getKey(), wanted.getValue()).orElseThrow());
        }
      }
    }

    assertThat(travelling).filteredOn(Route.class::isInstance).hasSize(7);
    for (Object each : travelling) {
      assertThat(new String(InstantiationUtil.serializeObject(each), ISO_8859_1))
          .contains(password.toString())
          .doesNotContain("hunter2");
    }
    assertThat(Remains.in(cli.home(), "hunter2")).isEmpty();
  }

  /** The erasure waits for a commit to each table, so they are kept busy. */
  private JsonNode eraseBeside(BackgroundCommand run) {
    try (BackgroundCommand erase =
        cli.start(many.arguments("erase", "--column", "customer", "--value", SUBJECT))) {
      run.awaitThat(
          "the erasure has ended",
          () -> {
            if (many.count("shop.orders", "read") == sent) {
              send("order o c-1 12:00 a", "log l c-1 12:00 a");
            }
            return erase.hasEnded();
          });
      printed.append(erase.outcome());
      return Json.parse(erase.outcome().exits(0).out());
    }
  }

  /**
   * Rows, a late click, and of two customers a record that names no table and one that is cut off.
   */
  private void sendRound(String id, String app) {
    send("click %s %s 09:00 a".formatted(id, SUBJECT));
    for (String customer : List.of(SUBJECT, "cus-2")) {
      send(
          "order %s %s 12:00 a".formatted(id + customer.length(), customer),
          "log %s %s 12:00 %s".formatted(id, customer, app),
          "log x " + customer + " 12:00 ../x");
      many.send(
          "NAME",
          0,
          "{'customer':'%s','mail':'%s','card':'%s','typ".formatted(customer, MAIL, CARD));
      sent++;
    }
  }

  /** Sends events such as {@code order id customer 10:05 app}. */
  private void send(String... events) {
    many.send(
        "NAME",
        0,
        Stream.of(events)
            .map(
                event ->
                    "{'type':'%s','id':'%s','customer':'%s','at':'2021-03-02T%s:00Z','app':'%s'"
                            .formatted((Object[]) event.split(" ", -1))
                        + ",'mail':'%s','card':'%s'}".formatted(MAIL, CARD))
            .toArray(String[]::new));
    sent += events.length;
  }

  private void awaitRead(BackgroundCommand run, String... tables) {
    run.awaitThat(
        "all is read",
        () -> Stream.of(tables).allMatch(table -> many.count(table, "read") == sent));
  }

  private Outcome command(String name, Object... options) {
    Outcome outcome = cli.run(many.arguments(name, options)).exits(0);
    printed.append(outcome);
    return outcome;
  }

  /** What the side topics show to one who has the secret, with a line for each record. */
  private String opened() {
    Seal seal = new Seal(() -> SECRET);
    return sideTopics().stream()
        .flatMap(topic -> BROKER.read(topic).stream())
        .filter(record -> !SideFormat.isForeign(record))
        .flatMap(
            record ->
                Stream.ofNullable(seal.open(SideFormat.read(record)).record().source().value()))
        .map(value -> new String(value, ISO_8859_1))
        .collect(Collectors.joining("\n"));
  }

  private List<String> sideTopics() {
    return List.of(many.name() + ".dead", many.name() + ".repair");
  }
}
