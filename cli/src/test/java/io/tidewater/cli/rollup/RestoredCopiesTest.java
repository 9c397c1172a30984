package io.tidewater.cli.rollup;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class RestoredCopiesTest {
  private static final int IDS = 5000;

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  @Test
  void aStoredCopyCountsThoughAnEarlierOneArrivesWhileTheWindowsAreReadBack() {
    pipeline =
        Rollups.ofSales(
            new TestPipeline(BROKER, directory, 2),
            "window: {tumbling: 1h}, dedupe-by: [id], aggregates: {n: count(), total: sum(amount)}");
    pipeline.send(0, sales(0, 1, "09:30", 1));
    pipeline.catchUp();

    pipeline.send(0, sales(0, 2, "09:10", 100));
    pipeline.send(1, sales(1, 2, "09:10", 100));
    pipeline.catchUp("--from-table", "--parallelism", 2, "--drain");

    assertThat(Rows.of(pipeline, "n", "total")).containsExactly(IDS + " " + IDS);
  }

  private static String[] sales(int first, int step, String time, int amount) {
    String at = "2020-03-02T" + time + ":00Z";
    return IntStream.iterate(first, id -> id < IDS, id -> id + step)
        .mapToObj(id -> Json.text(Map.of("id", id, "city", "Oslo", "amount", amount, "at", at)))
        .toArray(String[]::new);
  }
}
