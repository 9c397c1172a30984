package io.tidewater.cli.unchanged;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class RetiredTopicTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  @TempDir Path directory;

  @Test
  void aReplayDoesNotWaitForASourceTopicThatIsGone() throws Exception {
    try (Changes db = new Changes(BROKER, directory, "n: int, vector: list<double>");
        Admin admin = Admin.create(Map.of("bootstrap.servers", BROKER.address()))) {
      db.create(1, "'n':'one','vector':null");
      db.run();
      admin.deleteTopics(List.of(db.pipeline.name())).all().get();
      db.pipeline
          .withSource("topics", "[" + BROKER.newTopic(1, Map.of()) + "]")
          .with("columns", "{id: int, text: {type: string, from: n}, vector: list<double>}")
          .catchUp();
      db.pipeline.command("replay", "--until-caught-up").exits(0);

      assertThat(db.pipeline.cells("id text")).containsExactly("1 one");
    }
  }
}
