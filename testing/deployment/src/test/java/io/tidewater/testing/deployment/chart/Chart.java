package io.tidewater.testing.deployment.chart;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The chart and its examples, rendered without a server. */
final class Chart {
  static final Path FOLDER = Artifacts.checkout().resolve("helm");
  static final String RELEASE = "orders";
  static final YAMLMapper YAML = new YAMLMapper();

  private Chart() {}

  static List<String> examples() throws IOException {
    try (Stream<Path> files = Files.list(FOLDER.resolve("examples"))) {
      return files
          .map(file -> file.getFileName().toString().replace(".yaml", ""))
          .sorted()
          .toList();
    }
  }

  static Path example(String name) {
    return FOLDER.resolve("examples/" + name + ".yaml");
  }

  static String pipelineOf(String example) throws IOException {
    return YAML.readTree(example(example).toFile()).get("pipeline").asText();
  }

  /** Renders an example, with settings as {@code --set} takes them. */
  static Manifests render(String example, String... settings) {
    return Manifests.of(template(RELEASE, "-f", example(example), set(settings)).ok().out());
  }

  static List<String> set(String... settings) {
    return Stream.of(settings).map(setting -> "--set=" + setting).toList();
  }

  static Shell.Result template(String release, Object... arguments) {
    return new Shell(FOLDER)
        .run(
            Stream.concat(
                    Stream.of(Tools.helm(), "template", release, FOLDER), Stream.of(arguments))
                .toArray());
  }
}
