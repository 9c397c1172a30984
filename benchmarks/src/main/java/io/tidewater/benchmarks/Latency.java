package io.tidewater.benchmarks;

import io.tidewater.benchmarks.events.Events;
import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.events.Orders;
import io.tidewater.benchmarks.rig.Child;
import io.tidewater.benchmarks.rig.Lake;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.progress.TopicPosition;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * The time from when an event is due to be sent until a reader finds its offset in the table. A
 * sender that falls behind counts against the job, which shares the machine with it.
 */
final class Latency {
  static final String NAME = "latency";
  private static final int SECONDS = 120;

  private final Events events;
  private final double perSecond;

  /** The numbers of each partition's events, by offset. */
  private final int[][] byOffset;

  private final int[] visible = new int[Events.PARTITIONS];
  private final double[] seconds;
  private int seen;

  private Latency(double perSecond) {
    this.perSecond = perSecond;
    this.events = new Orders((int) (perSecond * SECONDS / 3), 30, Orders.Disorder.OVERTAKEN);
    this.seconds = new double[events.count()];
    this.byOffset =
        IntStream.range(0, Events.PARTITIONS)
            .mapToObj(
                partition ->
                    IntStream.range(0, events.count())
                        .filter(event -> TopicFeed.partitionOf(events, event) == partition)
                        .toArray())
            .toArray(int[][]::new);
  }

  static Measurement at(double eventsPerSecond, Bench bench) throws Exception {
    return new Latency(eventsPerSecond).measure(bench);
  }

  static long recordsIn(Table table) {
    return TableProgress.of(table, TableProgress.LIVE).counts().getOrDefault("read", 0L);
  }

  private Measurement measure(Bench bench) throws Exception {
    Path folder = bench.newFolder();
    try (TopicFeed feed = bench.feed(events);
        Child job = bench.tidewater(folder, events, "run", "upsert")) {
      job.awaitOutput("0 records read");
      try (Lake lake = new Lake(folder)) {
        Table table = lake.result();
        long start = System.nanoTime();
        CompletableFuture<Void> sending =
            CompletableFuture.runAsync(() -> send(feed, start), task -> new Thread(task).start());
        while (seen < events.count()) {
          if (job.pause()) {
            throw job.failure("ended");
          }
          sending.getNow(null);
          table.refresh();
          note(
              TableProgress.of(table, TableProgress.LIVE).topics().get(events.topic()),
              (System.nanoTime() - start) / 1e9);
        }
        Sequels.secondsToScan(table, Oracle.newestOfEachKey(events));
      }
    }
    Arrays.sort(seconds);
    Map<String, Double> figures = new LinkedHashMap<>();
    figures.put("Events a second", perSecond);
    figures.put("Median, s", seconds[seconds.length / 2]);
    figures.put("99th percentile, s", seconds[(int) (seconds.length * 0.99)]);
    figures.put("Longest, s", seconds[seconds.length - 1]);
    return new Measurement(NAME, events.count(), List.of(), figures);
  }

  private void send(TopicFeed feed, long start) {
    for (int event = 0; event < events.count(); event++) {
      long early = start + (long) (event / perSecond * 1e9) - System.nanoTime();
      if (early > 0) {
        // In bursts, which costs the machine less than waking for each.
        LockSupport.parkNanos(early + Duration.ofMillis(5).toNanos());
      }
      feed.send(event);
    }
    feed.flush();
  }

  private void note(@Nullable TopicPosition position, double now) {
    if (position != null) {
      position
          .offsets()
          .forEach(
              (partition, next) -> {
                while (visible[partition] < next) {
                  seconds[seen++] = now - byOffset[partition][visible[partition]++] / perSecond;
                }
              });
    }
  }
}
