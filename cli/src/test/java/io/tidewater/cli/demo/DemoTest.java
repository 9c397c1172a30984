package io.tidewater.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
  @TempDir Path home;

  @Test
  @Tag("slow")
  void tellsTheStory() {
    Path folder = home.resolve("demo");

    String story = new Cli(home).run("demo").exits(0).out();

    assertThat(story)
        .containsPattern("SIGKILL.* committed [1-9][\\d,]*, so [1-9][\\d,]* were in flight")
        .contains("Rows that differ in any of the order's fields: 0.")
        .containsPattern("last arrival would have [1-9][\\d,]* wrong, [1-9]")
        .containsPattern("Dead letter from .*amount")
        .contains("Equality deletes: 0.")
        .containsPattern(
            "in Flink SQL: (packed \\S+ paid \\S+ shipped \\S+)\\s+Summed in plain Java: +\\1")
        .contains("Sent to the repair topic: 1.", "The row before repair: 60 sales")
        .containsPattern("after repair: +(61 sales, revenue \\S+)\\s+Summed in plain Java: +\\1");
    assertThat(new Cli(folder).run("scan", folder.resolve("sales.yaml")).exits(0).lines())
        .singleElement()
        .satisfies(row -> assertThat(row).contains("\"sales\":61"));
    int rows = new Cli(folder).run("scan", folder.resolve("orders.yaml")).exits(0).lines().size();
    assertThat(story).contains(String.format(Locale.ROOT, "The table has %,d rows.", rows));
    assertThat(home.toFile().list()).containsExactly("demo");
  }

  @Test
  void startsAfreshAndTouchesNothingElse() throws IOException {
    DemoFolder.claimIn(home).close();
    Path own = Files.createDirectory(home.resolve("own"));
    Path notes = Files.writeString(own.resolve("notes"), "mine");
    Path leftOver = Files.createSymbolicLink(home.resolve("demo/left-over"), own);

    DemoFolder.claimIn(home).close();

    assertThat(leftOver).doesNotExist();
    assertThat(notes).hasContent("mine");
    assertThat(home.toFile().list()).containsExactlyInAnyOrder("demo", "own");
  }

  @Test
  void leavesAloneAFolderThatItDidNotMake() throws IOException {
    Path notes =
        Files.writeString(Files.createDirectory(home.resolve("demo")).resolve("a"), "mine");

    assertThat(new Cli(home).run("demo").exits(1).err()).contains("did not make");
    assertThat(home.resolve("demo").toFile().list()).containsExactly("a");
    assertThat(notes).hasContent("mine");
  }

  @Test
  void refusesToRunBesideAnotherDemo() throws IOException {
    try (DemoFolder first = DemoFolder.claimIn(home)) {
      assertThat(new Cli(home).run("demo").exits(1).err()).contains("Another demo is running");
      assertThat(first.pipelineFile()).exists();
    }
  }
}
