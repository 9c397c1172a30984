package io.tidewater.jobs.pipeline.yaml;

import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.assertOnly;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.problems;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.with;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.write;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.values.Problem;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VariablesTest {
  @TempDir Path directory;

  @Test
  void substitutedTextStaysText() {
    String awkward = "a: [b, ${C}] # \"d\"\n$1\\";
    Path file =
        write(
            directory,
            with(
                """
        catalog:
          plain: x${AWKWARD}y
          unset: ${UNSET:-a:-b}
          empty: ${EMPTY:-fallback}
          blank: ${EMPTY}${UNSET:-}
          word: ${WORD}
          escaped: $${UNSET} $5 $$"""));

    assertThat(
            PipelineFile.read(file, Map.of("AWKWARD", awkward, "EMPTY", "", "WORD", "null"))
                .pipeline()
                .catalog())
        .isEqualTo(
            Map.of(
                "plain",
                "x" + awkward + "y",
                "unset",
                "a:-b",
                "empty",
                "fallback",
                "blank",
                "",
                "word",
                "null",
                "escaped",
                "${UNSET} $5 $$"));
  }

  @Test
  void aBadVariableIsOneProblem() {
    assertOnly(
        problems(directory, with("name: ${NAME}")), 1, "NAME is not set", "${NAME:-default}");
    assertOnly(problems(directory, with("name: ${NAME")), 1, "does not begin a variable", "$${");
    assertOnly(problems(directory, with("name: ${A:-${B}}")), 1, "inside another", "$${");
    assertOnly(
        problems(directory, with("source: {topics: [${TOPIC}]}")), 3, "needs quotes", "${TOPIC}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "name: ${SECRET}/",
        "name: ${UNSET:-hunter2/}",
        "job: ${SECRET}",
        "columns: {id: 'list<${SECRET}>', at: timestamp}",
        "columns: {id: int, at: timestamp, c: 'struct<${SECRET}: int, ${SECRET}: int>'}",
        "table: {name: a.b, partition-by: ['${SECRET}(at)', 'day(${SECRET})'], sort-by: '${SECRET} desc'}",
        "source: {topics: a, properties: {isolation.level: hunter2, key.serializer: hunter2}}",
        "source: {topics: a, properties: hunter2}",
        "catalog: {token: a,hunter2}",
        "catalog: {token:hunter2}",
        "catalog:\n  token: *hunter2",
        "catalog:\n  token: !hunter2 x",
        "catalog:\n  token: !!hunter2 x",
        "catalog:\n  token: &hunter2",
        "catalog:\n  token: \"hunter2\\q\"",
        "catalog:\n  token: hunter2: x",
        "catalog:\n  token: ${hunter2",
        "catalog: [hunter2]",
        "catalgo: {token: [hunter2]}",
        "flink: {execution.runtime-mode: hunter2}"
      })
  void noMessageShowsASecret(String block) {
    List<Problem> problems = problems(write(directory, with(block)), Map.of("SECRET", "hunter2"));

    assertThat(problems.toString()).doesNotContain("hunter2");
  }
}
