package io.tidewater.cli.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.sinks.catalog.LocalFileIO;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class TaskFailureTest extends SourceCase {

  /** Once it is armed, refuses to create one data file. */
  public static final class FailingOnce implements FileIO {
    private static final long serialVersionUID = 1L;
    static final AtomicBoolean ARMED = new AtomicBoolean();

    private final LocalFileIO disk = new LocalFileIO();

    @Override
    public OutputFile newOutputFile(String location) {
      if (location.endsWith(".parquet") && ARMED.getAndSet(false)) {
        throw new UncheckedIOException("The disk stumbled", new IOException());
      }
      return disk.newOutputFile(location);
    }

    @Override
    public InputFile newInputFile(String location) {
      return disk.newInputFile(location);
    }

    @Override
    public void deleteFile(String location) {
      disk.deleteFile(location);
    }

    @Override
    public Map<String, String> properties() {
      return Map.of();
    }
  }

  @Test
  void aRestartWithinARunLosesAndDoublesNothing() {
    createPipeline(3);
    useFailingDisk();
    pipeline.appending();
    List<String> expected = new ArrayList<>();

    // The first failure comes before any row is in the table, the second after a commit.
    FailingOnce.ARMED.set(true);
    try (BackgroundCommand run = pipeline.start("--parallelism", 2)) {
      for (int round = 1; round <= 2; round++) {
        for (int partition = 0; partition < 3; partition++) {
          pipeline.send(partition, order("p" + partition, round), "bad");
          expected.add("p" + partition + ":" + round);
        }
        pipeline.awaitRead(run, 6L * round);
        assertThat(FailingOnce.ARMED.getAndSet(round == 1)).as("still armed").isFalse();
      }
      assertThat(run.stop().exits(0).err()).contains("Restarting after a failure", "disk stumbled");
    }

    assertThat(orders()).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(offsets()).containsExactly(4L, 4L, 4L);
    assertThat(pipeline.count("read")).isEqualTo(12);
    assertThat(pipeline.count("dead")).isEqualTo(6);
    assertThat(pipeline.deadLetters()).hasSize(6);
  }

  @Test
  void theWatermarkOfAFailedAttemptMakesNothingLate() {
    createPipeline(1);
    useFailingDisk();
    pipeline.with("checkpoint-interval", "1d").with("late", "{policy: hold}");
    pipeline.send(0, order("a", 1, minute(0)), order("b", 1, minute(60)));

    // The writer opens its file at the last barrier, when the watermark has passed the first order.
    FailingOnce.ARMED.set(true);
    assertThat(pipeline.catchUp().err()).contains("disk stumbled");

    assertThat(orders()).containsExactlyInAnyOrder("a:1", "b:1");
    assertThat(pipeline.count("late")).isZero();
  }

  private void useFailingDisk() {
    Map<String, String> catalog = new HashMap<>(pipeline.catalogProperties());
    catalog.put("io-impl", FailingOnce.class.getName());
    pipeline.with("catalog", Json.text(catalog));
  }
}
