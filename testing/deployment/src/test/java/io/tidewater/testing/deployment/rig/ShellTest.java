package io.tidewater.testing.deployment.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShellTest {
  @TempDir Path folder;

  @Test
  void aScriptEndsAtItsFirstFailure() {
    Shell.Result result =
        new Shell(folder).with("WORD", "a b").script("echo \"$WORD\"; (exit 3) | cat; echo more");

    assertThat(result.exit()).isEqualTo(3);
    assertThat(result.out()).isEqualTo("a b\n");
  }

  @Test
  void whatAChildStartedEndsWithIt() {
    ProcessHandle grandchild;
    try (Child child =
        new Shell(folder).start(folder.resolve("log"), "bash", "-c", "sleep 99 & echo $!; wait")) {
      child.await("a process id", () -> child.log().endsWith("\n"));
      grandchild = ProcessHandle.of(Long.parseLong(child.log().strip())).orElseThrow();
      assertThat(grandchild.info().command()).isPresent();
    }

    await().until(() -> grandchild.info().command().isEmpty());
  }
}
