package io.tidewater.jobs.pipeline.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.pipeline.yaml.values.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes pipeline files for tests: a valid upsert, with some of its lines replaced. */
public final class PipelineTexts {
  private static final List<String> UPSERT =
      List.of(
          "name: orders",
          "job: upsert",
          "source: {topics: [orders]}",
          "columns: {id: string, revision: long, price: double, tags: list<string>, at: timestamptz}",
          "event-time: {column: at}",
          "upsert: {key: [id]}",
          "table: {name: shop.orders}");

  private PipelineTexts() {}

  /** Each block takes the line of the same top-level option, or else goes at the end. */
  public static String with(String... blocks) {
    Map<String, String> lines = new LinkedHashMap<>();
    Stream.concat(UPSERT.stream(), Stream.of(blocks))
        .forEach(block -> lines.put(block.split(":", 2)[0], block));
    return String.join("\n", lines.values()) + "\n";
  }

  /** As {@link #with}, for a valid rollup whose block is on line 8. */
  public static String rollupWith(String... blocks) {
    Stream<String> rollup =
        Stream.of(
            "job: rollup",
            "upsert:",
            "rollup: {window: {tumbling: 1h}, group-by: id, aggregates: {n: count()}}");
    return with(Stream.concat(rollup, Stream.of(blocks)).toArray(String[]::new));
  }

  /** Reads the text as a file in this directory. */
  public static PipelineFile read(Path directory, String text) {
    return PipelineFile.read(write(directory, text), Map.of());
  }

  static List<Problem> problems(Path directory, String text) {
    return problems(write(directory, text), Map.of());
  }

  static List<Problem> problems(Path file, Map<String, String> environment) {
    InvalidPipelineException thrown =
        catchThrowableOfType(
            InvalidPipelineException.class, () -> PipelineFile.read(file, environment));
    assertThat(thrown).as("the file's rejection").isNotNull();
    return thrown.problems();
  }

  static void assertOnly(List<Problem> problems, int line, String cause, String suggestion) {
    assertThat(problems).hasSize(1);
    Problem problem = problems.get(0);
    assertThat(problem.cause()).contains(cause);
    assertThat(problem.suggestion()).contains(suggestion);
    assertThat(problem.line()).as("the line of %s", problem).isEqualTo(line);
  }

  /** Saves the text as a file in this directory. */
  public static Path write(Path directory, String text) {
    try {
      return Files.write(directory.resolve("p.yaml"), text.getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
