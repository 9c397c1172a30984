package io.tidewater.cli.erase;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.sinks.upkeep.Erasure;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.data.StringData;

/** Calls the commands of a pipeline with the secret that erasure takes. */
public record Erasing(TestPipeline pipeline) implements AutoCloseable {
  static final String SECRET = "pepper";

  /** Recent, so that it is within the tombstones' retention. */
  private static final Instant AT = Instant.parse("2026-03-02T10:00:00Z");

  /** An event with these further fields, as names and values. */
  public static String event(String id, long revision, Object... more) {
    Map<Object, Object> fields =
        new LinkedHashMap<>(Map.of("id", id, "revision", revision, "at", AT.toString()));
    for (int i = 0; i + 1 < more.length; i += 2) {
      fields.put(more[i], more[i + 1]);
    }
    return Json.text(fields);
  }

  Cli cli() {
    return new Cli(home(), Map.of("TIDEWATER_SECRET", SECRET));
  }

  public Path home() {
    return pipeline.cli().home();
  }

  BackgroundCommand start(String command, Object... options) {
    return cli().start(pipeline.arguments(command, options));
  }

  public Outcome catchUp(String command) {
    try (BackgroundCommand run = start(command, "--until-caught-up")) {
      return run.outcome().exits(0);
    }
  }

  Outcome tryToErase(Object... options) {
    return cli().run(pipeline.arguments("erase", options));
  }

  /** Returns the receipt, having checked that it passed and that no output holds a subject. */
  public JsonNode erase(String column, Object... subjects) {
    List<Object> options = new ArrayList<>(List.of("--column", column));
    Stream.of(subjects).forEach(subject -> options.addAll(List.of("--value", subject)));
    Outcome outcome = tryToErase(options.toArray()).exits(0);
    Stream.of(subjects)
        .forEach(subject -> assertThat(outcome.toString()).doesNotContain(subject.toString()));
    JsonNode receipt = Json.parse(outcome.out());
    assertThat(receipt.requiredAt("/proof/passed").asBoolean()).isTrue();
    assertThat(receipt.required("hashes")).hasSize(subjects.length);
    return receipt;
  }

  /** What is left of an erasure by {@code id} that crashed after its first step. */
  public void banOnly(String id) {
    int field = pipeline.table().schema().findField("id").fieldId();
    var unused =
        new Erasure(
                pipeline.catalog(),
                TestPipeline.TABLE.toString(),
                field,
                List.of(StringData.fromString(id)),
                SECRET,
                home())
            .ban();
  }

  /** These fields of each row, parted by spaces. */
  public List<String> rows(String... fields) {
    return pipeline.rows().stream()
        .map(
            row ->
                Stream.of(fields).map(field -> row.required(field).asText()).collect(joining(" ")))
        .toList();
  }

  @Override
  public void close() {
    pipeline.close();
  }
}
