package io.tidewater.cli.privacy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The side topics show no private field, and their records can still be used. */
@Tag("slow")
class PrivateFieldsTest {
  private static final String PRIVATE = "ann@example.com";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  @BeforeEach
  void createPipeline() {
    pipeline =
        new TestPipeline(BROKER, directory, 1)
            .with("event-time", "{column: at, out-of-orderness: 0s}")
            .with("late", "{policy: hold}")
            .with("unknown-fields", "reject");
  }

  @Test
  void withoutASecretDroppedFieldsAreStripped() throws IOException {
    pipeline.with("privacy", "{drop: [mail, op]}");
    String row = "{'id':'%s','revision':%d,'at':'2021-03-02T%s:00Z','mail':'" + PRIVATE + "'%s}";
    send(PRIVATE, row.formatted("gone", 1, "12:00", ""));
    send(PRIVATE, row.formatted("late", 1, "09:00", ""));
    send(PRIVATE, row.formatted("gone", 2, "09:00", ",'op':'delete'"));
    send(PRIVATE, row.formatted("dead", 1, "12:00", ",'new':1"));
    send(PRIVATE, row.formatted("broken", 1, "12:00", ","));
    pipeline.catchUp();

    assertThat(SideTopicText.of(BROKER, pipeline)).contains("late", "dead").doesNotContain(PRIVATE);
    assertThat(pipeline.deadLetters().get(1).required("omitted").asText()).isEqualTo("private");

    pipeline.with("unknown-fields", "ignore");
    pipeline.command("repair", "--until-caught-up").exits(0);
    pipeline.command("replay", "--until-caught-up").exits(0);
    assertThat(pipeline.cells("id")).containsExactly("dead", "late");
    assertThat(pipeline.status().requiredAt("/replay/ignored.private").asInt()).isOne();
  }

  @Test
  void aSealedChangeStillHoldsBackTheUpdateThatNeedsIt() throws IOException {
    pipeline
        .withSource("format", "debezium-json")
        .with("columns", "{id: long, note: string, mail: string, at: timestamptz}")
        .with("upsert", "{key: id}")
        .with("privacy", "{tokenize: [mail]}");
    String change =
        "{'op':'%s','source':{'connector':'postgresql','lsn':%d,'ts_ms':1614679200000},'after':{'id':1,'note':'%s','at':'2021-03-02T%s:00Z','mail':'"
            + PRIVATE
            + "'}}";
    send("{'id':1}", change.formatted("c", 1, "none", "12:00").replace("'none'", "null"));
    send("{'id':1}", change.formatted("u", 2, "second", "09:00"));
    send("{'id':1}", change.formatted("u", 3, "__debezium_unavailable_value", "12:01"));
    with("pepper", "run", "--until-caught-up").exits(0);

    assertThat(SideTopicText.of(BROKER, pipeline))
        .contains("no earlier version")
        .doesNotContain(PRIVATE);
    assertThat(pipeline.count("held")).isEqualTo(2);
    assertThat(with("pepper", "peek", "late").exits(0).out()).contains(PRIVATE);
    assertThat(with("another", "peek", "late").exits(1).out()).doesNotContain(PRIVATE);
    Outcome blind = pipeline.command("peek", "late").exits(0);
    assertThat(blind.out()).contains("\"protection\":\"sealed\"").doesNotContain(PRIVATE);
    assertThat(blind.err()).contains("TIDEWATER_SECRET is not set");

    with("pepper", "repair", "--until-caught-up").exits(0);
    assertThat(pipeline.cells("note at")).containsExactly("second 2021-03-02T12:01:00Z");
    with("pepper", "audit").exits(0);
  }

  @Test
  void anotherSecretStopsReplayAndLosesNothing() {
    pipeline.with("privacy", "{drop: [mail]}");
    send("a", "{'id':'a','revision':1,'at':'2021-03-02T12:00:00Z','new':1}");
    with("pepper", "run", "--until-caught-up").exits(0);
    pipeline.with("unknown-fields", "ignore");

    assertThat(with("salt", "replay", "--until-caught-up").exits(1).err())
        .contains("is sealed, and TIDEWATER_SECRET is another secret")
        .doesNotContain("Restarting");
    with("pepper", "replay", "--until-caught-up").exits(0);
    assertThat(pipeline.cells("id")).containsExactly("a");
  }

  private Outcome with(String secret, String command, Object... options) {
    return new Cli(pipeline.cli().home(), Map.of("TIDEWATER_SECRET", secret))
        .run(pipeline.arguments(command, options));
  }

  /** Single quotes stand for double. */
  private void send(String key, String value) {
    pipeline.send(List.of(new ProducerRecord<>(pipeline.name(), bytes(key), bytes(value))));
  }

  private static byte[] bytes(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }
}
