package io.tidewater.cli.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ForbiddenSideTopicTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @Test
  void stopsTheRunBeforeAnyRecordNeedsIt(@TempDir Path directory) {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      pipeline.with("dead-letters", "{topic: forbidden}");

      assertThat(pipeline.tryToCatchUp().exits(1).err())
          .contains("forbidden is missing and could not be created", "retention.ms=-1")
          .doesNotContain("Running");
    }
  }
}
