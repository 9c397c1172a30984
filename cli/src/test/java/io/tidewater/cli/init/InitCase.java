package io.tidewater.cli.init;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code init}, and then {@code check} on what it printed. */
abstract class InitCase {
  @TempDir Path directory;

  /** The file for these records, each of which it must take. Single quotes stand for double. */
  String init(String... records) throws IOException {
    Path sample = write(String.join("\n", records).replace('\'', '"'));
    String yaml = cli().run("init", sample).exits(0).out();
    Outcome checked = check(yaml, sample);
    assertThat(checked.exitCode()).as("%s%n%s", yaml, checked).isZero();
    return yaml;
  }

  Outcome check(String yaml, Path sample, Object... options) throws IOException {
    Path pipeline = Files.writeString(directory.resolve("pipeline.yaml"), yaml);
    Outcome outcome =
        cli()
            .run(
                Stream.concat(Stream.of("check", pipeline, "--sample", sample), Stream.of(options))
                    .toArray());
    assertThat(cli().home()).doesNotExist();
    return outcome;
  }

  Path write(String sample) throws IOException {
    return Files.writeString(directory.resolve("orders.jsonl"), sample, UTF_8);
  }

  Cli cli() {
    return new Cli(directory.resolve("home"));
  }

  /** The file after doing what its comment says for an upsert; the same if it offers none. */
  static String asOffered(String yaml) {
    int offer = yaml.indexOf("\n# upsert:\n");
    if (offer < 0) {
      return yaml;
    }
    int end = yaml.indexOf("\n\n", offer);
    return yaml.substring(0, offer)
            .replace("\njob: ingest", "\njob: upsert")
            .replaceFirst("\ningest:\n.*", "")
        + yaml.substring(offer, end).replace("\n# ", "\n")
        + yaml.substring(end);
  }

  /** The lines that are not comments, without their comments and indentation. */
  static List<String> settings(String yaml) {
    return yaml.lines()
        .map(line -> line.replaceFirst("(^| ) *# .*", "").strip())
        .filter(line -> !line.isEmpty())
        .toList();
  }
}
