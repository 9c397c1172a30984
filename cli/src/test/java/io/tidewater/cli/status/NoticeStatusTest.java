package io.tidewater.cli.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class NoticeStatusTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @Test
  void changedColumnsAreNamedAcrossRunsUntilTheyAreCleared(@TempDir Path directory)
      throws IOException {
    List<String> changes =
        Files.readAllLines(Path.of("src/test/resources/notices/changing-columns.jsonl"));
    try (TestPipeline pipeline = new TestPipeline(BROKER, directory, 1)) {
      pipeline.without("columns").without("event-time").with("upsert", "{key: id}");
      pipeline.withSource("format", "debezium-json");
      pipeline.send(0, changes.subList(0, 4).toArray(String[]::new));
      pipeline.catchUp();
      pipeline.send(0, changes.get(4));
      pipeline.catchUp();

      assertThat(pipeline.cells("id level")).containsExactly("1 null", "2 null", "3 null", "4 22");
      assertThat(pipeline.status().required("notices"))
          .map(notice -> notice.get("column").asText() + " " + notice.get("change").asText())
          .containsExactly("dept removed", "level added", "tags removed", "team added");
      assertThat(String.join("\n", pipeline.command("status").exits(0).lines()))
          .contains("Column level: ", "take a new snapshot", "renamed to team");

      pipeline.command("audit").exits(0);

      pipeline.command("status", "--brief", "--clear-notices").exits(0);

      assertThat(pipeline.status().has("notices")).isFalse();
    }
  }
}
