package io.tidewater.cli.privacy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.erase.Remains;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.jobs.wiring.FlinkSettings;
import io.tidewater.operators.format.internal.rules.Tokens;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** An erasure reaches the side topics, and repair and replay go on as if it had not. */
@Tag("slow")
class NothingShowsTest {
  private static final String SECRET = "pepper-7f3a";
  private static final String SUBJECT = "c-4711";
  private static final String MAIL = "ann@example.com";
  private static final String CARD = "4111-1111";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;
  private Cli cli;
  private final StringBuilder printed = new StringBuilder();
  private int sent;

  @BeforeEach
  void createPipeline() {
    pipeline =
        new TestPipeline(BROKER, directory, 1)
            .with(
                "columns",
                "{id: string, revision: long, customer: string, mail: string, at: timestamptz}")
            .with("event-time", "{column: at, out-of-orderness: 0s}")
            .with("unknown-fields", "reject");
    cli = new Cli(pipeline.cli().home(), Map.of("TIDEWATER_SECRET", SECRET));
  }

  @Test
  void noPrivateFieldAndNoErasedSubjectIsInTablesTopicsLogsOrJobGraph() throws IOException {
    pipeline.with("late", "{policy: hold}").with("privacy", "{tokenize: [mail], drop: [card]}");
    send("a 1 c-1 12:00", "s 1 " + SUBJECT + " 12:00", "moves 1 c-1 12:00", "given 1 c-1 12:00");
    send("repaired 1 c-2 09:00");
    try (BackgroundCommand run = cli.start(pipeline.arguments("run", "--no-maintain"))) {
      pipeline.awaitRead(run, sent);
      command("repair", "--until-caught-up");
      send("moves 2 " + SUBJECT + " 09:00", "held 1 c-2 09:00");
      sendDeadLetters("before");
      pipeline.awaitRead(run, sent);
      assertThat(opened()).contains(SUBJECT, MAIL, CARD);

      assertThat(command("erase", "--column", "customer", "--value", SUBJECT, "--dry-run").out())
          .contains("\"side_records\":3");
      JsonNode receipt = erase();
      assertThat(receipt.requiredAt("/removed/side_records").asInt()).isEqualTo(3);

      send("given 2 " + SUBJECT + " 09:00", "later 1 c-2 09:00");
      sendDeadLetters("after");
      pipeline.awaitRead(run, sent);
      printed.append(run.stop().exits(0));
    }

    assertThat(pipeline.status().requiredAt("/repair/backlog").asInt()).isEqualTo(3);
    pipeline.with("unknown-fields", "ignore");
    command("repair", "--until-caught-up");
    command("replay", "--until-caught-up");

    assertThat(pipeline.cells("id"))
        .containsExactly("a", "after", "before", "held", "later", "repaired");
    JsonNode status = pipeline.status();
    assertThat(counts(status.required("repair"))).containsExactly(4, 3, 1, 0);
    assertThat(counts(status.required("replay"))).containsExactly(8, 2, 4, 2);
    command("audit");

    String[] hidden = {SUBJECT, MAIL, CARD};
    assertThat(opened()).contains("c-2").doesNotContain(SUBJECT);
    assertThat(SideTopicText.of(BROKER, pipeline)).contains("sealed").doesNotContain(hidden);
    assertThat(Remains.in(cli.home(), new Tokens(SECRET).of(MAIL))).isNotEmpty();
    assertThat(Remains.in(cli.home(), SUBJECT, MAIL, CARD, SECRET)).isEmpty();
    assertThat(printed.toString()).doesNotContain(SUBJECT, MAIL, CARD, SECRET);
    assertThat(jobGraphs()).contains("card").doesNotContain(hidden);
  }

  @Test
  void eventsThatWaitForTheirWindowOutlastTheTrim() throws IOException {
    pipeline
        .appending()
        .with("unknown-fields", "ignore")
        .with("job", "rollup")
        .with("rollup", "{window: {session: 1h}, group-by: [customer], aggregates: {n: count()}}");
    send("a 1 c-1 12:00", "s 1 " + SUBJECT + " 11:40", "b 1 c-1 11:30");
    command("run", "--until-caught-up");
    command("repair", "--until-caught-up");
    assertThat(SideTopicText.of(BROKER, pipeline)).contains(SUBJECT);

    assertThat(eraseWithoutBroker()).contains(pipeline.name() + ".repair", "does not answer");
    assertThat(Remains.in(cli.home(), SUBJECT)).isEmpty();
    erase();
    send("t 1 " + SUBJECT + " 11:41", "c 1 c-1 11:20");
    command("run", "--drain");
    command("repair", "--until-caught-up");

    assertThat(SideTopicText.of(BROKER, pipeline)).contains("c-1").doesNotContain(SUBJECT);
    assertThat(pipeline.cells("customer n")).containsExactly("c-1 3");
    // The subject's first event was read before the erasure.
    assertThat(counts(pipeline.status().required("repair"))).containsExactly(4, 3, 1, 0);
  }

  private JsonNode erase() {
    return Json.parse(command("erase", "--column", "customer", "--value", SUBJECT).out());
  }

  private String eraseWithoutBroker() throws IOException {
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      pipeline
          .withSource("brokers", Json.text("127.0.0.1:" + silent.getLocalPort()))
          .withSource("properties", "{default.api.timeout.ms: 300, request.timeout.ms: 300}");
      Outcome outcome =
          cli.run(pipeline.arguments("erase", "--column", "customer", "--value", SUBJECT));
      pipeline.withSource("brokers", Json.text(BROKER.address())).withSource("properties", "{}");
      return Json.parse(outcome.exits(1).out()).requiredAt("/proof/traces").toString();
    }
  }

  private Outcome command(String name, Object... options) {
    Outcome outcome = cli.run(pipeline.arguments(name, options)).exits(0);
    printed.append(outcome);
    return outcome;
  }

  /** What the side topics show to one who has the secret. */
  private String opened() {
    return (cli.run(pipeline.arguments("peek", "late")).exits(0).out()
            + cli.run(pipeline.arguments("peek", "dead")).exits(0).out())
        .replace("\\\"", "\"");
  }

  private String jobGraphs() throws IOException {
    pipeline.with("catalog", Json.text(pipeline.catalogProperties()));
    Pipeline read = PipelineFile.read(pipeline.file(), cli.environment()).pipeline();
    var options =
        new RunOptions(
            RunOptions.OnMissing.STOP,
            null,
            RunOptions.AtPause.WAIT,
            RunOptions.OpenWindows.KEEP,
            null);
    var graphs = new StringBuilder();
    for (FlinkJob job :
        List.of(Jobs.live(read, options), Jobs.repair(read, options), Jobs.replay(read, options))) {
      var environment = new StreamExecutionEnvironment(FlinkSettings.of(read, new Configuration()));
      job.addTo(environment);
      byte[] graph = InstantiationUtil.serializeObject(environment.getStreamGraph().getJobGraph());
      graphs.append(new String(graph, ISO_8859_1));
    }
    return graphs.toString();
  }

  private static List<Integer> counts(JsonNode job) {
    return List.of("read", "accepted", "ignored.erased", "backlog").stream()
        .map(name -> job.path(name).asInt())
        .toList();
  }

  /** Of the subject and of another: one with an unknown field, and one that is cut off. */
  private void sendDeadLetters(String id) {
    for (String event : List.of("x 1 " + SUBJECT + " 12:00", id + " 1 c-3 12:00")) {
      String json = json(event);
      pipeline.send(0, json.replace("}", ",\"new\":1}"), json.replace("}", ","));
      sent += 2;
    }
  }

  /** Sends events such as {@code a 1 c-1 10:05}. */
  private void send(String... events) {
    pipeline.send(0, List.of(events).stream().map(this::json).toArray(String[]::new));
    sent += events.length;
  }

  private String json(String event) {

    Object[] parts = event.split(" ", -1);
    return ("{'id':'%s','revision':%s,'customer':'%s','at':'2021-03-02T%s:00Z'".formatted(parts)
            + ",'mail':'%s','card':'%s'}".formatted(MAIL, CARD))
        .replace('\'', '"');
  }
}
