package io.tidewater.cli.view;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ViewRefusalsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "produce -",
        "repair",
        "replay",
        "peek dead",
        "backfill --source-table a.b",
        "restate --from 2026-01-01T00:00:00Z --to 2026-01-02T00:00:00Z",
        "offsets .",
        "runs"
      })
  void aCommandForTopicsSaysThatItDoesNotApply(String command, @TempDir Path directory)
      throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("v.yaml"),
            "{name: v, job: view, view: {query: SELECT * FROM a.b}, table: {name: a.v}}");
    List<Object> words = new ArrayList<>(List.of(command.split(" ")));
    words.add(1, file);
    assertThat(new Cli(directory.resolve("home")).run(words.toArray()).exits(2).err())
        .startsWith("`" + words.get(0) + "` does not apply to a view");
  }
}
