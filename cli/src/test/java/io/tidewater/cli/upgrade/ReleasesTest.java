package io.tidewater.cli.upgrade;

import io.tidewater.cli.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What each release has stored is restored by this one, which goes on from there. */
@Tag("slow")
class ReleasesTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  static List<Path> fixtures() throws IOException {
    List<Path> fixtures = new ArrayList<>();
    for (Path release : Fixture.foldersIn(Fixture.RELEASES)) {
      fixtures.addAll(Fixture.foldersIn(release));
    }
    return fixtures;
  }

  @ParameterizedTest
  @MethodSource("fixtures")
  void restores(Path fixture, @TempDir Path directory) throws Exception {
    new Fixture(fixture, BROKER, directory).restore();
  }
}
