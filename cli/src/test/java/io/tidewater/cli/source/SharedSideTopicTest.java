package io.tidewater.cli.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.side.SideTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Two pipelines, each with a table of its own, name the same side topic. */
@Tag("slow")
class SharedSideTopicTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final String PLAIN = "{id: string, name: string, at: timestamptz}";
  private static final String RATED = "{id: string, name: string, rating: double, at: timestamptz}";

  private final String shared = BROKER.newTopic(1, Map.of());
  @TempDir Path directory;
  @AutoClose TestPipeline buyers;
  @AutoClose TestPipeline sellers;

  @BeforeEach
  void createPipelines() throws IOException {
    buyers = pipeline("buyers").with("columns", PLAIN);
    sellers = pipeline("sellers").with("columns", RATED);
  }

  @Test
  void replayLeavesTheDeadLettersOfOthersAlone() throws IOException {
    buyers.send(0, person("1", "buyer", "10:00"));
    buyers.catchUp();
    sellers.send(0, person("1", "seller", "11:00"), person("2", "seller", "11:00"));
    sellers.catchUp();
    writeWithoutTables(sellers.name(), person("3", "seller", "11:00"));
    writeWithoutTables(buyers.name(), person("4", "buyer", "11:00"));

    buyers.command("replay", "--until-caught-up").exits(0);

    assertThat(buyers.cells("id name")).containsExactly("1 buyer", "4 buyer");
    assertThat(buyers.status().requiredAt("/replay/ignored.other-pipeline").asInt()).isEqualTo(3);
    assertThat(buyers.deadLetters()).hasSize(1);
    assertThat(sellers.deadLetters()).hasSize(3);
  }

  @Test
  void pipelinesOfOneSourceTopicKeepTheirOwnAlsoWhenRenamed() {
    sellers.withSource("topics", "[%s]".formatted(buyers.name()));
    buyers.with("columns", "{id: string, name: string, age: int, at: timestamptz}");
    buyers.send(
        0,
        person("1", "unrated", "10:00"),
        "{\"id\": \"2\", \"name\": \"ageless\", \"age\": \"?\", \"at\": \"2020-03-02T10:00:00Z\"}");
    sellers.catchUp();
    buyers.catchUp();
    assertThat(backlog(buyers, "replay")).isOne();
    assertThat(buyers.deadLetters())
        .singleElement()
        .returns(1, letter -> letter.get("offset").asInt());
    assertThat(buyers.command("audit", "--json").exits(0).out()).contains("\"dead\":1");

    buyers.with("name", BROKER.newName()).with("columns", PLAIN);
    buyers.command("replay", "--until-caught-up").exits(0);

    assertThat(buyers.cells("name")).containsExactly("ageless", "unrated");
    assertThat(buyers.status().requiredAt("/replay/accepted").asInt()).isOne();
    assertThat(backlog(buyers, "replay")).isZero();
  }

  @Test
  void aRollupIsRepairedWithItsOwnEventsAlone() {
    for (TestPipeline pipeline : List.of(sellers, buyers)) {
      pipeline
          .appending()
          .without("dead-letters")
          .with("job", "rollup")
          .with("columns", PLAIN)
          .with("rollup", "{window: {tumbling: 1h}, aggregates: {n: count()}}")
          .with("late", "{topic: %s}".formatted(shared));
    }
    sellers.send(
        0,
        person("1", "seller", "12:00"),
        person("2", "seller", "07:10"),
        person("3", "seller", "07:20"));
    sellers.catchUp();
    buyers.send(
        0,
        person("1", "buyer", "09:10"),
        person("2", "buyer", "12:00"),
        person("3", "buyer", "09:20"));
    buyers.catchUp();

    assertThat(backlog(buyers, "repair")).isOne();
    buyers.command("wait", "--until", "2020-03-02T08:00:00Z", "--timeout", "0s").exits(0);
    buyers.command("wait", "--until", "2020-03-02T10:00:00Z", "--timeout", "0s").exits(1);

    buyers.command("repair", "--until-caught-up").exits(0);

    assertThat(buyers.cells("n")).containsExactly("2");
    assertThat(buyers.status().requiredAt("/repair/accepted").asInt()).isOne();
    assertThat(backlog(buyers, "repair")).isZero();
    assertThat(backlog(sellers, "repair")).isEqualTo(2);
    buyers.command("audit").exits(0);
  }

  private TestPipeline pipeline(String folder) throws IOException {
    return new TestPipeline(BROKER, Files.createDirectory(directory.resolve(folder)), 1)
        .with("upsert", "{key: id}")
        .with("dead-letters", "{topic: %s}".formatted(shared));
  }

  /** As format version 1 has it. */
  private void writeWithoutTables(String sourceTopic, String value) throws IOException {
    try (var writer = SideTopic.ensure(BROKER.kafka(), shared, List.of()).newWriter()) {
      long now = System.currentTimeMillis();
      int offset = sourceTopic.equals(buyers.name()) ? 0 : 7;
      writer.write(
          new SideRecord(
              new KafkaRecord(sourceTopic, 0, offset, 0, now, null, value.getBytes(UTF_8)), "bad"));
      writer.flush();
    }
  }

  private static long backlog(TestPipeline pipeline, String job) {
    return pipeline.status().requiredAt("/" + job + "/backlog").asLong();
  }

  private static String person(String id, String name, String time) {
    return Json.text(
        Map.of("id", id, "name", name, "rating", "n/a", "at", "2020-03-02T" + time + ":00Z"));
  }
}
