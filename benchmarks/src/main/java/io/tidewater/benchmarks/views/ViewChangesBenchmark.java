package io.tidewater.benchmarks.views;

import io.tidewater.benchmarks.jobs.Settings;
import io.tidewater.benchmarks.rig.Lake;
import io.tidewater.benchmarks.rig.ProcessStarter;
import io.tidewater.benchmarks.rig.Spread;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.flink.util.FileUtils;
import org.apache.iceberg.Snapshot;

/** What a thousand changes cost a view, on a table of so many rows and on ten times as many. */
public record ViewChangesBenchmark(int keys) implements ViewBenchmark {
  private static final int SCALE = 10;
  private static final int CHANGES = 1000;
  private static final int DELETE_EVERY = 10;
  private static final int ROWS_IN_COMMIT = 1_000_000;

  /** Enough for RocksDB, which compacts after every fourth flush, to do so twice. */
  private static final int ROUNDS = 8;

  /** As the pipeline file has it. */
  private static final Duration CHECKPOINT = Duration.ofSeconds(3);

  /** So the commits fall evenly over the time between two checkpoints. */
  private static final Duration ROUND =
      CHECKPOINT.multipliedBy(2).plus(CHECKPOINT.dividedBy(ROUNDS));

  private static final double QUIET_CORES = 0.25;

  @Override
  public String name() {
    return "view-changes";
  }

  @Override
  public int events() {
    return SCALE * keys;
  }

  @Override
  public Map<String, Double> run(ProcessStarter starter) throws Exception {
    Map<String, Double> figures = new LinkedHashMap<>();
    double small = measure(starter, keys, figures);
    double large = measure(starter, events(), figures);
    figures.put("Mean CPU of a round, the larger table over the smaller", large / small);
    return figures;
  }

  /** Returns the mean CPU time of a round. */
  private double measure(ProcessStarter starter, int rows, Map<String, Double> figures)
      throws Exception {
    String of = String.format(Locale.ROOT, "%,d rows: ", rows);
    Path folder = starter.newFolder();
    double[] delays = new double[ROUNDS];
    double[] cpu = new double[ROUNDS];
    try (Lake lake = new Lake(folder);
        ShopTables shop = new ShopTables(lake, folder, rows)) {
      Snapshot loaded = load(shop, rows);
      try (RunningView view =
          new RunningView(starter, lake, folder, name(), Map.of("VIEW", Settings.TABLE))) {
        figures.put(
            of + "from starting the process until the view is built, s",
            (view.await(loaded).timestampMillis() - view.process.startedAt) / 1e3);
        double idleCores;
        do {
          idleCores = view.runFor(CHECKPOINT) / CHECKPOINT.toSeconds();
        } while (idleCores > QUIET_CORES);
        figures.put(of + "cores in use before the first round", idleCores);
        SplittableRandom random = new SplittableRandom(rows);
        for (int round = 0; round < ROUNDS; round++) {
          long began = System.nanoTime();
          double cpuBefore = view.process.usage().cpuSeconds();
          Snapshot changed =
              change(shop, random.ints(0, rows).distinct().limit(CHANGES).toArray(), round + 2L);
          delays[round] = (view.await(changed).timestampMillis() - changed.timestampMillis()) / 1e3;
          view.runFor(ROUND.minusNanos(System.nanoTime() - began));
          cpu[round] = view.process.usage().cpuSeconds() - cpuBefore;
          System.err.printf(
              "%s, %sround %d took %.2f s, and %.2f s of CPU%n",
              name(), of, round + 1, delays[round], cpu[round]);
        }
        view.requireEqualTo(shop.totalsByCity());
        figures.put(of + "resident, MB", view.process.usage().residentBytes() / 1e6);
      }
    }
    FileUtils.deleteDirectory(folder.toFile());
    double meanCpu = Arrays.stream(cpu).average().orElseThrow();
    figures.put(
        of + "from the input's commit to the view's, median, s", Spread.of(delays).median());
    figures.put(of + "the same, slowest, s", Spread.of(delays).highest());
    figures.put(of + "CPU of a round, mean, s", meanCpu);
    figures.put(of + "the same, median, s", Spread.of(cpu).median());
    figures.put(of + "the same, highest, s", Spread.of(cpu).highest());
    return meanCpu;
  }

  private static Snapshot load(ShopTables shop, int rows) throws IOException {
    shop.commitCustomers();
    for (int order = 0; order < rows; order++) {
      if (order > 0 && order % ROWS_IN_COMMIT == 0) {
        shop.orders.commit();
      }
      shop.putOrder(order, 1);
    }
    return shop.orders.commit();
  }

  private static Snapshot change(ShopTables shop, int[] orders, long revision) throws IOException {
    for (int i = 0; i < orders.length; i++) {
      if (i % DELETE_EVERY == 0) {
        shop.deleteOrder(orders[i], revision);
      } else {
        shop.putOrder(orders[i], revision);
      }
    }
    return shop.orders.commit();
  }
}
