package io.tidewater.cli.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Writes the archives of the release in hand, and of no other. Its name keeps it out of a build:
 * see docs/contributing.md.
 */
class MakeFixtures {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  static List<Path> fixtures() throws IOException {
    Matcher version =
        Pattern.compile("<version>([^<]+)</version>")
            .matcher(Files.readString(Path.of("..", "pom.xml")));
    assertThat(version.find()).isTrue();
    assertThat(version.group(1)).as("a released fixture is never made again").endsWith("-SNAPSHOT");
    return Fixture.foldersIn(Fixture.RELEASES.resolve(version.group(1).replace("-SNAPSHOT", "")));
  }

  @ParameterizedTest
  @MethodSource("fixtures")
  void make(Path fixture, @TempDir Path directory) throws Exception {
    new Fixture(fixture, BROKER, directory).make();
  }
}
