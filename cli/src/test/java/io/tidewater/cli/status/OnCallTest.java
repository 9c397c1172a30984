package io.tidewater.cli.status;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What the progress lines, the log and {@code status} tell of a job on a real broker. */
@Tag("slow")
class OnCallTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  private static final String AT = "2020-03-02T09:00:00Z";
  private static final String NOT_A_NUMBER = "revision: expected a long: it is not a number";

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  @Test
  void deadLettersAreCountedLoggedAndSampledWithoutTheirValues() throws IOException {
    pipeline = new TestPipeline(BROKER, directory, 1).with("dead-letters", "{max-share: 1}");
    pipeline.send(
        0, IntStream.range(0, 1_200).mapToObj(i -> order("secret" + i)).toArray(String[]::new));
    pipeline.send(0, "{secret", "{secret", order(1));

    try (BackgroundCommand run = pipeline.start("--parallelism", 2)) {
      run.awaitNote("1,202 dead letters, lag 0,");
      pipeline.awaitRead(run, 1_203);
      Instant idleSince = Instant.now();
      run.awaitThat(
          "a heartbeat of the idle job",
          () -> {
            JsonNode at = status().at("/heartbeat/at");
            return at.isTextual() && Instant.parse(at.asText()).isAfter(idleSince);
          });
      assertThat(run.stop().exits(0).err()).doesNotContain("secret");
    }

    List<String> log = Files.readAllLines(pipeline.cli().home().resolve("logs/run.log"));
    assertThat(log).noneMatch(line -> line.contains("secret0"));
    assertThat(log.stream().filter(line -> line.contains("Dead letter at")))
        .hasSize(10)
        .allMatch(line -> line.endsWith(NOT_A_NUMBER));
    assertThat(log).anyMatch(line -> line.endsWith("not logged in the last minute: 1192"));

    JsonNode status = status();
    assertThat(status.at("/heartbeat/catch_up").toString()).isEqualTo("false");
    assertThat(status.required("dead_letters"))
        .isEqualTo(
            Json.parse(
                """
                {"sampled": 1000, "reasons": [
                  {"reason": "%s", "count": 998}, {"reason": "invalid JSON", "count": 2}]}
                """
                    .formatted(NOT_A_NUMBER)));
    String text = pipeline.command("status", "--fail-on-warning").exits(1).out();
    assertThat(text)
        .contains("998  " + NOT_A_NUMBER, "1,202 dead letters are not in the table")
        .doesNotContain("secret");
  }

  @Test
  void replayedDeadLettersAreNoLongerReasonsOrWarnings() {
    pipeline = new TestPipeline(BROKER, directory, 1).withSource("properties", "{group.id: other}");
    assertThat(pipeline.command("status", "--fail-on-warning").exits(0).out())
        .contains("Heartbeat  none found");
    pipeline.send(0, order(1), order(2).replace("00Z", "00"));
    pipeline.catchUp();
    JsonNode status = status();
    assertThat(status.at("/heartbeat/catch_up").asBoolean()).isTrue();
    assertThat(Instant.parse(status.at("/heartbeat/at").asText()))
        .isBetween(Instant.now().minus(Duration.ofMinutes(5)), Instant.now());
    assertThat(status.at("/dead_letters/sampled").asInt()).isEqualTo(1);
    assertThat(pipeline.command("status", "--json", "--fail-on-warning").exits(1).err())
        .contains("1 warning.");

    pipeline.with("columns", "{id: string, revision: long, at: {type: timestamptz, zone: UTC}}");
    pipeline.command("replay", "--until-caught-up").exits(0);
    assertThat(pipeline.command("status", "--fail-on-warning").exits(0).out())
        .contains("0 dead letters")
        .doesNotContain("Reasons");
  }

  @Test
  void aCheckThatCannotSeeKafkaFails() {
    pipeline = new TestPipeline(BROKER, directory, BROKER.newName()).withSource("brokers", "\"\"");
    assertThat(status().required("heartbeat").isNull()).isTrue();
    assertThat(pipeline.command("status", "--fail-on-warning").exits(1).err())
        .contains("Kafka could not be checked", "--kafka");
    pipeline.command("status", "--fail-on-warning", "--brief").exits(2);
  }

  private JsonNode status() {
    return Json.parse(pipeline.command("status", "--json").exits(0).out());
  }

  private static String order(Object revision) {
    return Json.text(Map.of("id", "a", "revision", revision, "at", AT));
  }
}
