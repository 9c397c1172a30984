package io.tidewater.testing.deployment.tutorial;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Child;
import io.tidewater.testing.deployment.rig.FlinkCluster;
import io.tidewater.testing.deployment.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs every command of {@code docs/tutorial.md} in one shell, and checks the output it shows. */
class TutorialTest {
  private static final Duration PATIENCE = Duration.ofMinutes(6);

  @TempDir Path directory;

  @Test
  void theCommandsPrintWhatThePageShows() throws IOException {
    List<Step> steps =
        Step.allOf(Files.readString(Artifacts.checkout().resolve("docs/tutorial.md")));
    assertThat(steps).anyMatch(step -> step.commands().contains("flink run"));
    Path log = directory.resolve("shell.log");

    int exit;
    // Whatever a failed step leaves running ends with the shell.
    try (Child shell = readersShell().start(log, "bash", "-euo", "pipefail", "-c", script(steps))) {
      exit = shell.waitFor(PATIENCE);
    }

    var softly = new SoftAssertions();
    int last = 0;
    for (int i = 0; i < steps.size() && Files.exists(output(i, "out")); i++) {
      steps.get(i).check(read(i, "out"), read(i, "err"), softly);
      last = i;
    }
    softly
        .assertThat(exit)
        .as("%s%s%s", steps.get(last).commands(), read(last, "err"), Files.readString(log))
        .isZero();
    softly.assertThat(last).as("the last step that ran").isEqualTo(steps.size() - 1);
    softly.assertAll();
  }

  /** Has what the page asks the reader to set up. Flink has one slot, as it does when unpacked. */
  private Shell readersShell() throws IOException {
    return FlinkCluster.in(directory.resolve("flink"))
        .option("taskmanager.numberOfTaskSlots", "1")
        .unstarted()
        .withPath(Artifacts.command().getParent())
        .with("JAR", Artifacts.jar())
        .with("TIDEWATER_JAVA_OPTS", Shell.QUICK_START)
        .with("KAFKA_BROKERS", "")
        .with("FOLDER", directory);
  }

  private static String script(List<Step> steps) {
    var script = new StringBuilder("mkdir \"$FOLDER/work\"\ncd \"$FOLDER/work\"\n");
    for (int i = 0; i < steps.size(); i++) {
      script
          .append("{\n")
          .append(steps.get(i).commands())
          .append("} >\"$FOLDER/%1$d.out\" 2>\"$FOLDER/%1$d.err\"\n".formatted(i));
    }
    // The broker must have stopped writing before its folder is deleted.
    return script.append("wait\n").toString();
  }

  private Path output(int step, String stream) {
    return directory.resolve(step + "." + stream);
  }

  private String read(int step, String stream) throws IOException {
    return Files.readString(output(step, stream));
  }
}
