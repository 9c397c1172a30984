package io.tidewater.testing.deployment.monitoring;

import io.tidewater.testing.deployment.rig.Artifacts;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;

/** The tables of {@code docs/monitoring.md}. */
final class Manual {
  private Manual() {}

  /** The cells of the first table under a heading, without its head. */
  static List<List<String>> table(String heading) throws IOException {
    return Files.readAllLines(Artifacts.checkout().resolve("docs/monitoring.md")).stream()
        .dropWhile(line -> !line.equals("## " + heading))
        .dropWhile(line -> !line.startsWith("|"))
        .takeWhile(line -> line.startsWith("|"))
        .skip(2)
        .map(line -> Stream.of(line.substring(1).split("\\|")).map(String::strip).toList())
        .toList();
  }
}
