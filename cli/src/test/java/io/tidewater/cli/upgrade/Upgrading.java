package io.tidewater.cli.upgrade;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.run.BareJob;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A pipeline whose file changes between a savepoint and its restore. */
record Upgrading(TestPipeline pipeline) implements AutoCloseable {
  private static final Map<String, String> SECRET = Map.of("TIDEWATER_SECRET", "pepper");

  /** Sends events, each given as fields such as {@code id=a at=10:00}, which all go as text. */
  void send(String... events) {
    pipeline.send(0, Stream.of(events).map(Upgrading::json).toArray(String[]::new));
  }

  static String json(String event) {
    if (event.startsWith("{")) {
      return event;
    }
    Map<String, String> fields = new LinkedHashMap<>();
    for (String field : event.split(" ", -1)) {
      String[] pair = field.split("=", 2);
      fields.put(pair[0], pair[0].equals("at") ? "2024-03-02T" + pair[1] + ":00Z" : pair[1]);
    }
    return Json.text(fields);
  }

  /** A savepoint with all that Kafka has, and with the commit of what the table lacks. */
  Path savepoint() throws Exception {
    try (BareJob job = bare("live")) {
      Path savepoint = job.savepoint();
      assertThat(warehouse().uncommitted()).as("pending files").isNotEmpty();
      return savepoint;
    }
  }

  /** Shows that it was restored, too: the table alone would have left the pending files out. */
  void restore(Path savepoint, Object... options) throws IOException {
    run(Stream.concat(Stream.of("--from-savepoint", savepoint), Stream.of(options)).toArray())
        .exits(0);
    assertThat(warehouse().uncommitted()).as("pending files").isEmpty();
  }

  Outcome run(Object... options) {
    return command(
        "run",
        Stream.concat(Stream.of("--until-caught-up", "--no-maintain"), Stream.of(options))
            .toArray());
  }

  Outcome command(String command, Object... options) {
    try (BackgroundCommand running =
        new Cli(pipeline.cli().home(), SECRET).start(pipeline.arguments(command, options))) {
      return running.outcome();
    }
  }

  BareJob bare(String role) throws IOException {
    Pipeline read = PipelineFile.read(pipeline.file(), SECRET).pipeline();
    return new BareJob(read.withCatalog(pipeline.catalogProperties()), role, pipeline.cli().home());
  }

  Warehouse warehouse() {
    return new Warehouse(pipeline.catalog(), pipeline.cli().home().resolve("warehouse"));
  }

  List<String> rows(String... columns) {
    return cells(command("scan"), List.of(columns));
  }

  /** These fields of each JSON line that was printed, parted by spaces. */
  static List<String> cells(Outcome printed, List<String> fields) {
    return printed.exits(0).lines().stream()
        .map(Json::parse)
        .map(row -> fields.stream().map(name -> text(row.required(name))).collect(joining(" ")))
        .toList();
  }

  private static String text(JsonNode value) {
    return value.isNumber()
        ? value.decimalValue().stripTrailingZeros().toPlainString()
        : value.asText();
  }

  /** Asserts that the audit finds so many rows, all of them compared and right. */
  void assertAudit(int rows) {
    assertThat(command("audit").exits(0).lines().get(0)).endsWith(": " + rows + " correct");
  }

  @Override
  public void close() {
    pipeline.close();
  }
}
