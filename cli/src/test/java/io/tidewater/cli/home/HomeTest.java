package io.tidewater.cli.home;

import static io.tidewater.cli.home.HeldLock.Mode.EXCLUSIVE;
import static io.tidewater.cli.home.HeldLock.Mode.SHARED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

class HomeTest {
  @TempDir Path directory;

  @Test
  void aPipelineRunsOnceHoweverTheHomeIsSpelt() throws IOException {
    Home home = Home.open(directory.resolve("home"));
    Home linked = Home.open(Files.createSymbolicLink(directory.resolve("link"), home.root()));

    try (HeldLock first = home.lockPipeline("a");
        HeldLock other = home.lockPipeline("b")) {
      assertThatThrownBy(() -> linked.lockPipeline("a"))
          .hasMessageContainingAll(
              "already running", "another pipeline, give it a name of its own");
    }
    linked.lockPipeline("a").close();
  }

  @Test
  void aSharedLockIsHeldUntilItsLastHolderLeaves() {
    Home home = Home.open(directory);
    HeldLock first = home.tryLock("a", SHARED).orElseThrow();
    HeldLock second = home.tryLock("a", SHARED).orElseThrow();

    first.close();
    first.close();
    assertThat(home.tryLock("a", EXCLUSIVE)).isEmpty();
    second.close();
    home.tryLock("a", EXCLUSIVE).orElseThrow().close();
  }

  @Test
  void theLogStaysBounded() throws IOException {
    Home home = Home.open(directory.resolve("%d ${x} %i"));
    String line = "x".repeat(100_000);

    try (var log = new LogFile(home, "run")) {
      for (int count = 0; count < 250; count++) {
        LoggerFactory.getLogger(HomeTest.class).warn(line);
      }
    }

    try (var files = Files.list(home.directory("logs"))) {
      assertThat(files.toList())
          .allSatisfy(file -> assertThat(Files.size(file)).isLessThan(11 << 20))
          .map(file -> file.getFileName().toString())
          .containsExactlyInAnyOrder("run.log", "run.log.1");
    }
  }
}
