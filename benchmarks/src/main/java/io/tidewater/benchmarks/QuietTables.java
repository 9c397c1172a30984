package io.tidewater.benchmarks;

import io.tidewater.benchmarks.events.Orders;
import io.tidewater.benchmarks.events.Orders.Disorder;
import io.tidewater.benchmarks.jobs.WatchedCatalog;
import io.tidewater.benchmarks.rig.Child;
import io.tidewater.benchmarks.rig.Lake;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataOperations;

/** What the quiet tables of a running job cost, while the busy ones commit at every checkpoint. */
final class QuietTables {
  static final String NAME = "quiet-tables";

  private static final int KEYS = 10_000;

  /** Long enough for the commit that says that a table's partitions have become idle. */
  private static final Duration SETTLING = Duration.ofSeconds(15);

  private static final Duration WITHOUT_EVENTS = Duration.ofSeconds(10);

  /** A tenth of a second apart, so that they last for ten checkpoints. */
  private static final int BURSTS = 200;

  private final Shops shops;

  QuietTables(int tables) {
    shops = Shops.withOwnTopics(NAME, tables, new Orders(KEYS, 30, Disorder.OVERTAKEN));
  }

  Measurement run(Bench bench) throws Exception {
    shops.begin(bench);
    Path folder = bench.newFolder();
    Map<String, Double> figures = new LinkedHashMap<>();
    long from;
    long to;
    try (Lake lake = new Lake(folder);
        TopicFeed feed = bench.feed(shops.load());
        Child job = bench.tidewater(folder, shops.load(), "run", NAME)) {
      for (String shop : shops.first().shops()) {
        while (!lake.hasRows(shop)) {
          runFor(Duration.ofMillis(500), job);
        }
      }
      runFor(SETTLING, job);
      from = System.currentTimeMillis();
      double cpuBefore = job.usage().cpuSeconds();
      runFor(WITHOUT_EVENTS, job);
      figures.put(
          "Cores in use while all tables are quiet",
          (job.usage().cpuSeconds() - cpuBefore) / WITHOUT_EVENTS.toSeconds());
      int events = shops.load().count();
      for (int burst = 0; burst < BURSTS; burst++) {
        IntStream.range(burst * events / BURSTS, (burst + 1) * events / BURSTS).forEach(feed::send);
        job.pauseWhileRunning();
      }
      feed.flush();
      while (recordsIn(lake) < events) {
        job.pauseWhileRunning();
      }
      to = System.currentTimeMillis();
      figures.put("Time in which snapshots and calls are counted, s", (to - from) / 1e3);
      figures.put("Resident, MB", job.usage().residentBytes() / 1e6);
      figures.put("Heap after collection, MB", job.liveHeapBytes() / 1e6);
      job.kill();
    }
    try (Lake lake = new Lake(folder)) {
      if (lake.scan(shops.oracles()).wrongRows() > 0) {
        throw new IllegalStateException("A table differs from the oracle. See " + folder);
      }
      LongPredicate isWatched = at -> at >= from && at <= to;
      count("busy", shops.load().shops(), lake, folder, isWatched, figures);
      count("quiet", shops.first().shops(), lake, folder, isWatched, figures);
    }
    return new Measurement(NAME, shops.load().count(), List.of(), figures);
  }

  private static void runFor(Duration time, Child job) throws InterruptedException {
    for (long end = System.nanoTime() + time.toNanos(); System.nanoTime() - end < 0; ) {
      job.pauseWhileRunning();
    }
  }

  private long recordsIn(Lake lake) {
    return shops.load().shops().stream().map(lake::ofShop).mapToLong(Latency::recordsIn).sum();
  }

  private static void count(
      String kind,
      List<String> names,
      Lake lake,
      Path folder,
      LongPredicate isWatched,
      Map<String, Double> figures)
      throws IOException {
    String of = " the %d %s tables".formatted(names.size(), kind);
    long snapshots =
        names.stream()
            .flatMap(
                shop -> StreamSupport.stream(lake.ofShop(shop).snapshots().spliterator(), false))
            .filter(
                snapshot ->
                    isWatched.test(snapshot.timestampMillis())
                        && !snapshot.operation().equals(DataOperations.REPLACE))
            .count();
    figures.put("Snapshots of" + of + ", without compactions", (double) snapshots);
    Set<String> tables = Set.copyOf(names);
    List<WatchedCatalog.Call> calls =
        WatchedCatalog.callsIn(folder).stream()
            .filter(call -> isWatched.test(call.at()))
            // A table's companions have its name and a suffix.
            .filter(
                call ->
                    call.parameters().stream()
                        .anyMatch(name -> tables.contains(name.replaceFirst("_[a-z]+$", ""))))
            .toList();
    long ofMaintenance = calls.stream().filter(WatchedCatalog.Call::isMaintenance).count();
    figures.put("Catalog calls for" + of + ", by maintenance", (double) ofMaintenance);
    figures.put(
        "Catalog calls for" + of + ", by anything else", (double) (calls.size() - ofMaintenance));
  }
}
