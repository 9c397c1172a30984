package io.tidewater.cli.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class AddedPartitionTest extends SourceCase {

  @Test
  void isReadFromItsStartWhetherTheJobWasRunningOrDown() throws Exception {
    createPipeline(1);
    pipeline.appending().withSource("start", minute(0).toString()).send(0, order("a", 1));
    try (BackgroundCommand run = pipeline.start("--parallelism", 2)) {
      pipeline.awaitRead(run, 1);
      addPartitionWith(order("b", 1));
      pipeline.awaitRead(run, 2);
      run.stop().exits(0);
    }
    addPartitionWith(order("c", 1));

    pipeline.withSource("start", "latest").catchUp();

    assertThat(orders()).containsExactlyInAnyOrder("a:1", "b:1", "c:1");
    assertThat(offsets()).containsExactly(1L, 1L, 1L);
    assertThat(epoch()).isZero();
  }

  @Test
  void stopsAJobThatIsOrderedByOffsetUntilItIsAccepted() throws Exception {
    createPipeline(1);
    orderByOffset();
    pipeline.send(0, order("a", 1), order("a", 2));
    try (BackgroundCommand run = pipeline.start()) {
      pipeline.awaitRead(run, 2);
      addPartitionWith(order("a", 3));
      assertThat(run.outcome().exits(1).err()).contains("from 1 to 2 partitions", "--skip-missing");
    }
    assertThat(pipeline.tryToCatchUp().exits(1).err()).contains("from 1 to 2 partitions");

    pipeline.catchUp("--skip-missing");

    assertThat(orders()).containsExactly("a:3");
    assertThat(offsets()).containsExactly(2L, 1L);
    assertThat(epoch()).isEqualTo(1);
  }

  private void addPartitionWith(String value) throws IOException {
    int added = topics.partitions(pipeline.name());
    String line = Json.text(Map.of("partition", added, "value", value));
    Path input = Files.writeString(directory.resolve("input.jsonl"), line);
    pipeline.command("produce", input, "--envelope", "--partitions", added + 1).exits(0);
  }
}
