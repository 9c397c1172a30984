package io.tidewater.cli.time;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A pipeline on the shared broker, whose events are on one day and may be 20 minutes behind. */
abstract class TimeCase {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  void createPipeline(int partitions) {
    pipeline = new TestPipeline(BROKER, directory, partitions);
    withEventTime("");
  }

  void withEventTime(String yaml) {
    pipeline.with("event-time", "{column: at, out-of-orderness: 20m, " + yaml + "}");
  }

  void holdLateEvents() {
    pipeline.with("late", "{policy: hold}");
  }

  /** Such as {@code 09:41}. */
  static Instant at(String time) {
    return Instant.parse("2020-03-02T" + time + ":00Z");
  }

  static String event(String id, String time) {
    return event(id, 1, at(time));
  }

  static String event(String id, int revision, Instant at) {
    return Json.text(Map.of("id", id, "revision", revision, "at", at.toString()));
  }

  Path input(String... lines) throws IOException {
    return Files.write(directory.resolve("input.jsonl"), List.of(lines));
  }

  String partition(int number) {
    return pipeline.name() + "-" + number;
  }

  String repairTopic() {
    return pipeline.name() + ".repair";
  }

  /** Runs {@code repair} or {@code replay} until it has caught up, however that ends. */
  Outcome once(String command, String... options) {
    Object[] all = new Object[options.length + 1];
    all[0] = "--until-caught-up";
    System.arraycopy(options, 0, all, 1, options.length);
    try (BackgroundCommand job = pipeline.cli().start(pipeline.arguments(command, all))) {
      return job.outcome();
    }
  }

  void repair() {
    once("repair").exits(0);
  }

  List<String> ids() {
    return pipeline.rows().stream().map(row -> row.required("id").asText()).toList();
  }

  /** {@link Instant#MIN} if there is none. */
  Instant watermark() {
    JsonNode watermark = pipeline.status().required("watermark");
    return watermark.isNull() ? Instant.MIN : Instant.parse(watermark.asText());
  }

  List<String> idlePartitions() {
    return pipeline
        .status()
        .required("idle_partitions")
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  /** The numbers under {@code counts}, {@code repair} or {@code replay} that are not zero. */
  Map<String, Integer> numbers(String section) {
    return pipeline
        .status()
        .required(section)
        .propertyStream()
        .filter(field -> field.getValue().asInt() != 0)
        .collect(toMap(Map.Entry::getKey, field -> field.getValue().asInt()));
  }
}
