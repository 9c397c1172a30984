package io.tidewater.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.e2e.FaultyCatalog.Fault;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class WaitForCatalogTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  private static final String UNTIL = "2020-03-02T09:00:00Z";

  @TempDir Path directory;

  @Test
  void outlastsOutagesBeforeAndAfterTheFirstAnswer() throws IOException {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      FaultyCatalog.Switches switches = FaultyCatalog.install(pipeline);
      switches.turnOn(Fault.DOWN);
      assertThat(pipeline.command("wait", "--until", UNTIL, "--timeout", "0s").exits(1).err())
          .contains("Not complete", "The catalog is down");

      try (BackgroundCommand waiting =
          pipeline.cli().start(pipeline.arguments("wait", "--until", UNTIL, "--timeout", "100s"))) {
        waiting.awaitNote("Waiting: Cannot reach the catalog");
        switches.turnOff(Fault.DOWN);
        waiting.awaitNote("no watermark yet");
        long refusals = switches.refusals();
        switches.turnOn(Fault.DOWN);
        waiting.awaitThat("a look failed", () -> switches.refusals() > refusals);
        switches.turnOff(Fault.DOWN);
        pipeline.send(0, "{\"id\": \"a\", \"revision\": 1, \"at\": \"2020-03-02T12:00:00Z\"}");
        pipeline.catchUp();

        assertThat(waiting.outcome().exits(0).out()).contains("complete up to");
      }
    }
  }

  @Test
  void doesNotWaitForAMissingJar() {
    try (var pipeline = new TestPipeline(BROKER, directory, BROKER.newName())) {
      pipeline.with("catalog", "{catalog-impl: no.such.Catalog}");

      assertThat(pipeline.command("wait", "--until", UNTIL, "--timeout", "5s").exits(1).err())
          .doesNotContain("Waiting")
          .contains("no.such.Catalog");
    }
  }
}
