package io.tidewater.jobs.pipeline.yaml;

import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.assertOnly;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.problems;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.read;
import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.columns.TypeText;
import io.tidewater.jobs.pipeline.yaml.values.FileText;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class YamlInputTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void readsEveryEncodingAndLineEnding(String charset) throws IOException {
    String text = with("catalog: {a: 'blå" + "🌊".repeat(2000) + "'}");
    Pipeline expected = read(directory, text).pipeline();

    for (String mark : charset.equals("UTF-8") ? List.of("", "\uFEFF") : List.of("\uFEFF")) {
      for (String ending : List.of("\n", "\r\n", "\r")) {
        Path file =
            Files.writeString(
                directory.resolve("saved.yaml"),
                mark + text.replace("\n", ending),
                Charset.forName(charset));
        assertThat(PipelineFile.read(file, Map.of()).pipeline()).isEqualTo(expected);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void refusesWideTextWithoutAByteOrderMark(String charset) throws IOException {
    for (String text : List.of(with(), with("catalog: {a: blå}"))) {
      Path file = Files.writeString(directory.resolve("wide.yaml"), text, Charset.forName(charset));

      assertOnly(problems(file, Map.of()), 1, "without a byte order mark", "UTF-8");
    }
  }

  @Test
  void namesWhatIsWrongWithTheFileItself() throws IOException {
    Path latin =
        Files.writeString(
            directory.resolve("latin.yaml"), with("job: blå "), StandardCharsets.ISO_8859_1);

    assertOnly(problems(directory.resolve("absent"), Map.of()), 0, "no such file", "path");
    assertOnly(problems(directory, Map.of()), 0, "directory", "pipeline file");
    assertOnly(problems(latin, Map.of()), 2, "not valid UTF-8", "save");
    assertOnly(problems(directory, ""), 1, "empty", "name, job");
    assertOnly(problems(directory, "# nothing\n---\n"), 1, "empty", "name, job");
    assertOnly(problems(directory, "- a\n- b"), 1, "must be a map", "name: orders");
    assertOnly(problems(directory, with() + "---\n" + with()), 9, "second YAML document", "one");
    assertOnly(problems(directory, with("job: \u0007")), 2, "control character", "remove");
  }

  @Test
  void explainsSyntaxErrors() {
    assertOnly(problems(directory, "```yaml\n" + with() + "```"), 1, "code fence", "remove");
    assertOnly(problems(directory, with("name:\u00a0orders")), 1, "no-break", "plain space");
    assertOnly(problems(directory, with("job:\u00a0upsert")), 2, "no-break", "plain space");
    assertOnly(problems(directory, with("source:\n\ttopics: a")), 4, "tab", "spaces");
    assertOnly(problems(directory, with("job: 'upsert")), 2, "quote is not closed", "closing");
    assertOnly(problems(directory, with("source: {topics: [a}")), 3, "not closed", "[a, b]");
    assertOnly(
        problems(directory, with("columns:\n  a: struct<b: int>")), 5, "needs quotes", "struct<");
    assertOnly(problems(directory, with("columns: {a: fixed[4]}")), 4, "needs quotes", "fixed[16]");
    assertOnly(problems(directory, with("job: \"🌊\\d\"")), 2, "unknown escape", "single quotes");
    assertOnly(problems(directory, with("job: *upsert")), 2, "alias", "in quotes");
    assertOnly(problems(directory, with("job: @upsert")), 2, "begins with", "in quotes");
    assertOnly(
        problems(directory, with("job: a: b")), 2, "in an unexpected place", "quote a value");
    assertOnly(problems(directory, with("job:upsert")), 2, "no ': '", "with the space");
    assertOnly(
        problems(directory, with("source:\n   topics: a\n  start: latest")),
        5,
        "does not fit",
        "indent");
  }

  @Test
  void readsAliasesMergesAndDocumentMarkers() {
    String text = with("catalog: &shared {a: 1, b: 2}", "flink: {b: 3, <<: *shared}");

    assertThat(read(directory, "---\n" + text + "---\n").pipeline().flink())
        .isEqualTo(Map.of("a", "1", "b", "3"));
  }

  @Test
  void refusesWhatIsPastTheLimits() {
    StringBuilder bomb = new StringBuilder("a: [&a0 [x, x]");
    for (int level = 1; level < 60; level++) {
      bomb.append(", &a%d [*a%d, *a%d]".formatted(level, level - 1, level - 1));
    }

    assertOnly(problems(directory, bomb + "]"), 1, "aliases expanded", "fewer");
    assertOnly(problems(directory, "a: &a [*a]"), 1, "nested more than", "alias");
    assertOnly(problems(directory, "a: " + "[".repeat(500_000)), 1, "nested more than", "less");
    assertOnly(problems(directory, "#".repeat(FileText.MAX_BYTES + 1)), 0, "larger", "not data");
    assertOnly(problems(directory, withListsNested(TypeText.MAX_DEPTH + 1)), 4, "nested", "from:");
    assertThat(
            read(directory, withListsNested(TypeText.MAX_DEPTH))
                .pipeline()
                .target()
                .rows()
                .columns())
        .hasSize(3);
  }

  @Test
  void aDamagedFileIsReadOrExplained() {
    long seed = Long.getLong("seed", 20_260_302L);
    System.out.println("Damaging files with -Dseed=" + seed);
    Random random = new Random(seed);
    String valid =
        with(
            "columns:\n  id: decimal(9,2)\n  at: timestamp\n  m: {map: {key: int, value: \"struct<a: fixed[2]>\"}}",
            "table: {name: a.b, partition-by: [bucket(2, id), day(at)], sort-by: id desc}",
            "catalog: &c\n  a: ${A:-b}\n  b: \"\\u0041\"",
            "flink: {<<: *c}");
    String damage = ":,[]{}<>()&*!|%?#$'\"\\\t\n -.0aU\u0085\u2028\uFEFF";

    for (int round = 0; round < 3000; round++) {
      StringBuilder text = new StringBuilder(valid);
      for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
        int at = random.nextInt(text.length());
        text.replace(
            at,
            at + random.nextInt(3),
            String.valueOf(damage.charAt(random.nextInt(damage.length()))));
      }
      try {
        assertThat(read(directory, text.toString()).pipeline().target().rows().key())
            .as("%s", text)
            .isNotEmpty();
      } catch (InvalidPipelineException e) {
        assertThat(e.problems())
            .as("%s", text)
            .isNotEmpty()
            .allMatch(problem -> problem.line() > 0 && !problem.suggestion().isBlank());
      }
    }
  }

  private static String withListsNested(int depth) {
    return with(
        "columns: {id: int, at: timestamp, c: "
            + "list<".repeat(depth)
            + "int"
            + ">".repeat(depth)
            + "}");
  }
}
