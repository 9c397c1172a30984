package io.tidewater.cli.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.operators.source.TopicSource;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Partitions that have more to read than the job takes. */
@Tag("slow")
class BacklogTest extends TimeCase {
  private static final int EACH = 20_000;
  private static final Duration IDLE_AFTER = Duration.ofMillis(300);

  @Test
  void aStalledSinkMakesNothingIdleAndNothingLate() {
    createPipeline(2);
    withEventTime("idle-after: " + IDLE_AFTER.toMillis() + "ms");
    Map<String, String> catalog = new HashMap<>(pipeline.catalogProperties());
    catalog.put("io-impl", StallingFileIO.class.getName());
    pipeline
        .appending()
        .with("catalog", Json.text(catalog))
        .with("flink", GaugeProbe.FLINK_OPTIONS);
    sendOneASecond(0, "a", at("09:00"));
    sendOneASecond(1, "b", at("09:00"));

    // Only one of the two writers stalls, so the other's reader may go on asking the time.
    StallingFileIO.stallAtNextDataFile();
    try (BackgroundCommand run = pipeline.start("--parallelism", 2)) {
      try {
        run.awaitThat("the sink stalled", StallingFileIO::isStalled);
        await()
            .during(IDLE_AFTER.multipliedBy(6))
            .atMost(Duration.ofSeconds(20))
            .until(() -> idleCount() <= partitionsReadToTheEnd());
        assertThat(readByReader()).as("a backlog").anyMatch(read -> read < EACH);
      } finally {
        StallingFileIO.release();
      }
      pipeline.awaitRead(run, 2 * EACH);
      run.stop().exits(0);
    }

    assertThat(numbers("counts")).isEqualTo(Map.of("read", 2 * EACH, "accepted", 2 * EACH));
    assertThat(watermark()).isEqualTo(at("08:40").plusSeconds(EACH - 1));
  }

  @Test
  void aPartitionThatIsADayAheadWaitsForTheOther() {
    createPipeline(2);
    withEventTime("max-drift: 1h");
    // One checkpoint makes one file, whose rows are in the order in which they were read.
    pipeline
        .appending()
        .with("checkpoint-interval", "1h")
        .with("flink", "{execution.checkpointing.min-pause: 1h}")
        .withSource("properties", "{max.partition.fetch.bytes: 16384}");
    sendOneASecond(0, "ahead", at("09:00").plus(Duration.ofDays(1)));
    sendOneASecond(1, "behind", at("09:00"));

    pipeline.catchUp();

    assertThat(numbers("counts")).isEqualTo(Map.of("read", 2 * EACH, "accepted", 2 * EACH));
    assertThat(pipeline.status().required("held_back_by").asText()).isEqualTo(partition(1));
    assertThat(pipeline.table().currentSnapshot().summary()).containsEntry("total-data-files", "1");
    int readAhead = ids().lastIndexOf("behind") + 1 - EACH;
    assertThat(readAhead).isLessThan(EACH / 2);
  }

  private void sendOneASecond(int partition, String id, Instant first) {
    pipeline.send(
        partition,
        IntStream.range(0, EACH)
            .mapToObj(second -> event(id, second, first.plusSeconds(second)))
            .toArray(String[]::new));
  }

  private static long partitionsReadToTheEnd() {
    return readByReader().stream().filter(read -> read == EACH).count();
  }

  private static long idleCount() {
    return GaugeProbe.values("idlePartitions").get(0);
  }

  private static List<Long> readByReader() {
    return GaugeProbe.values(TopicSource.READ_METRIC);
  }
}
