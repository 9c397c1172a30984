package io.tidewater.jobs.pipeline.yaml;

import static io.tidewater.jobs.pipeline.yaml.PipelineTexts.write;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.columns.ColumnOptionsReader;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.columns.TypeText;
import io.tidewater.jobs.pipeline.yaml.connections.RegistryReader;
import io.tidewater.jobs.pipeline.yaml.values.FileText;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.ValueTree;
import io.tidewater.jobs.pipeline.yaml.values.YamlSyntax;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds docs/pipeline.md to what the parser does. */
class ReferenceTest {
  private static final Pattern OPTION_ROW =
      Pattern.compile("(?m)^\\| `([^`]+)` \\| (?:`([^`]+)`|[^|]+) \\|");

  private String reference;

  @BeforeEach
  void readTheReference() throws IOException {
    reference = Files.readString(Path.of("..", "docs", "pipeline.md"));
  }

  @Test
  void listsExactlyTheOptionsWithTheirDefaults() {
    List<String> documented =
        OPTION_ROW
            .matcher(section("Options"))
            .results()
            .map(row -> row.group(1) + "=" + Objects.requireNonNullElse(row.group(2), ""))
            .toList();

    assertThat(documented)
        .containsExactlyElementsOf(
            Stream.of(Option.values())
                .filter(option -> Option.in(option.path()).isEmpty())
                .map(option -> option.path() + "=" + option.defaultText().orElse(""))
                .toList());
  }

  @Test
  void theRunbookSaysWhatAChangeOfEachOptionNeeds() throws IOException {
    List<String> documented =
        Pattern.compile("(?m)^\\| (`[^|]+`) \\| (?:Nothing|No state|New table) \\|")
            .matcher(Files.readString(Path.of("..", "docs", "runbooks", "changes.md")))
            .results()
            .flatMap(row -> Stream.of(row.group(1).replace("`", "").split(", ")))
            .toList();

    assertThat(documented)
        .hasSameElementsAs(
            Stream.of(Option.values())
                .filter(option -> Option.in(option.path()).isEmpty())
                .map(Option::path)
                .toList());
  }

  @Test
  void listsEverySimpleType() {
    assertThat(Simple.values())
        .allSatisfy(
            type ->
                assertThat(section("Columns"))
                    .contains("`" + type.name().toLowerCase(Locale.ROOT) + "`"));
  }

  @Test
  void listsTheOptionsOfAColumnAndOfTheRegistry() {
    assertThat(firstCells("Column options")).isEqualTo(ColumnOptionsReader.NAMES);
    assertThat(firstCells("The schema registry")).isEqualTo(RegistryReader.NAMES);
  }

  @Test
  void statesTheLimits() {
    Stream<Integer> documented =
        Pattern.compile("\\| ([\\d,]+) \\|")
            .matcher(section("Encoding and limits"))
            .results()
            .map(cell -> Integer.valueOf(cell.group(1).replace(",", "")));

    assertThat(documented)
        .containsExactly(
            FileText.MAX_BYTES,
            YamlSyntax.MAX_DEPTH,
            ValueTree.MAX_VALUES,
            ValueTree.MAX_CHARACTERS,
            Columns.MAX_COLUMNS,
            TypeText.MAX_DEPTH,
            TypeText.MAX_FIXED_LENGTH);
  }

  @Test
  void hasExamplesThatNeedNoAdvice(@TempDir Path directory) {
    assertThat(Pattern.compile("(?s)```yaml\n(.*?)```").matcher(reference).results())
        .isNotEmpty()
        .allSatisfy(
            example ->
                assertThat(
                        PipelineFile.read(
                                write(directory, example.group(1)),
                                Map.of("TIDEWATER_SECRET", "key"))
                            .advice())
                    .isEmpty());
  }

  private List<String> firstCells(String title) {
    return OPTION_ROW.matcher(section(title)).results().map(row -> row.group(1)).toList();
  }

  private String section(String title) {
    int start = reference.indexOf("\n## " + title + "\n");
    int end = reference.indexOf("\n## ", start + 1);
    return reference.substring(start, end < 0 ? reference.length() : end);
  }
}
