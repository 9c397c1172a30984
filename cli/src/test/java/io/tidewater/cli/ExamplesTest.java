package io.tidewater.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands in {@code examples/README.md}, and expects the output that it shows. */
class ExamplesTest {
  private static final Path CHECKOUT = Path.of("..");
  private static final Path EXAMPLES = CHECKOUT.resolve("examples");
  private static final Pattern CONSOLE = Pattern.compile("(?s)```console\n(.*?)```");
  private static final String PROMPT = "$ ./tidewater ";
  private static final String COUNT_LINES = " | wc -l";

  private record Step(String command, List<String> shown) {}

  @Test
  void theCommandsPrintWhatTheReadmeShows(@TempDir Path home) throws IOException {
    Cli cli = new Cli(home);
    var softly = new SoftAssertions();
    // One broker spares each command the start of its own.
    try (BackgroundCommand broker = cli.start("broker")) {
      broker.awaitNote("Ctrl-C");
      for (Step step : steps()) {
        List<String> printed = run(cli, step.command);
        softly.assertThat(printed).as(step.command).hasSameSizeAs(step.shown);
        for (String line : step.shown) {
          softly
              .assertThat(printed.stream().filter(pattern(line).asMatchPredicate()))
              .as("%s among %s", line, printed)
              .hasSize(1);
        }
      }
    }
    softly.assertAll();
  }

  @Test
  void everyPipelineAndInputIsInACommand() throws IOException {
    String commands = steps().stream().map(Step::command).collect(joining("\n"));
    try (Stream<Path> files = Files.walk(EXAMPLES, 2)) {
      assertThat(files.map(file -> CHECKOUT.relativize(file).toString()))
          .filteredOn(name -> name.endsWith(".yaml") || name.endsWith(".jsonl"))
          .isNotEmpty()
          .allSatisfy(name -> assertThat(commands).contains(name));
    }
  }

  private static List<Step> steps() throws IOException {
    List<Step> steps = new ArrayList<>();
    String readme = Files.readString(EXAMPLES.resolve("README.md"));
    for (String line :
        CONSOLE.matcher(readme).results().flatMap(block -> block.group(1).lines()).toList()) {
      if (line.startsWith(PROMPT)) {
        steps.add(new Step(line.substring(PROMPT.length()), new ArrayList<>()));
      } else {
        steps.get(steps.size() - 1).shown.add(line);
      }
    }
    return steps;
  }

  /** The results, or the last note of a command that has none. */
  private static List<String> run(Cli cli, String command) {
    Object[] arguments =
        Stream.of(command.replace(COUNT_LINES, "").split(" "))
            .map(word -> word.startsWith("examples/") ? CHECKOUT.resolve(word).toString() : word)
            .toArray();
    Outcome outcome = cli.run(arguments).exits(0);
    if (command.endsWith(COUNT_LINES)) {
      return List.of(String.valueOf(outcome.lines().size()));
    }
    return outcome.out().isEmpty()
        ? outcome.err().lines().reduce((earlier, later) -> later).stream().toList()
        : outcome.lines();
  }

  private static Pattern pattern(String shown) {
    return Pattern.compile(
        Stream.of(shown.split("…", -1)).map(Pattern::quote).collect(joining(".*")));
  }
}
