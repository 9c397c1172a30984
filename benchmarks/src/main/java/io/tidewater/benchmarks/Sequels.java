package io.tidewater.benchmarks;

import io.tidewater.benchmarks.events.Events;
import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.jobs.Settings;
import io.tidewater.benchmarks.jobs.WatchedFiles;
import io.tidewater.benchmarks.rig.Child;
import io.tidewater.benchmarks.rig.Lake;
import io.tidewater.benchmarks.rig.Spread;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;

/** What is measured on a table after its run. */
final class Sequels {
  private static final int SCANS = 5;
  private static final int RESTARTS = 3;
  private static final int COMMITS = 5;
  private static final int FEW_EVENTS = 1000;

  private Sequels() {}

  static Map<String, Double> scansAfterMaintain(
      Bench bench, Path folder, Events events, Oracle oracle) throws Exception {
    Map<String, Double> figures = new LinkedHashMap<>();
    try (Child maintain = bench.tidewater(folder, events, "maintain", "upsert", "--once")) {
      maintain.awaitSuccess();
      figures.put("maintain --once, s", (System.currentTimeMillis() - maintain.startedAt) / 1e3);
    }
    try (Lake lake = new Lake(folder)) {
      Table fresh = lake.freshCopy();
      double[] ofKept = new double[SCANS];
      double[] ofFresh = new double[SCANS];
      for (int i = 0; i < SCANS; i++) {
        ofKept[i] = secondsToScan(lake.result(), oracle);
        ofFresh[i] = secondsToScan(fresh, oracle);
      }
      double kept = Spread.of(ofKept).median();
      double copy = Spread.of(ofFresh).median();
      figures.put("Scan after maintain, s", kept);
      figures.put("Scan of a fresh copy, s", copy);
      figures.put("Ratio of the two", kept / copy);
    }
    return figures;
  }

  static Map<String, Double> fileReads(Bench bench, Path folder, Events events, Oracle oracle)
      throws IOException {
    Map<String, Double> figures = new LinkedHashMap<>();
    figures.put(
        "Files that the job read rows from",
        (double) WatchedFiles.readsIn(folder, WatchedFiles.Asker.JOB_FOR_ROWS));
    figures.put(
        "Files that the job read only keys from",
        (double) WatchedFiles.readsIn(folder, WatchedFiles.Asker.JOB_FOR_KEYS));
    figures.put(
        "Files that maintenance read",
        (double) WatchedFiles.readsIn(folder, WatchedFiles.Asker.MAINTENANCE));
    return figures;
  }

  /** Each restart finds a few events that were sent twice, and so must judge them by its index. */
  static Map<String, Double> restart(Bench bench, Path folder, Events events, Oracle oracle)
      throws Exception {
    double[] seconds = new double[RESTARTS];
    long indexBytes = 0;
    try (Lake lake = new Lake(folder);
        TopicFeed feed = bench.feed(events)) {
      for (int i = 0; i < RESTARTS; i++) {
        IntStream.range(0, FEW_EVENTS).forEach(feed::send);
        feed.flush();
        long before = Latency.recordsIn(lake.result());
        try (Child job = bench.tidewater(folder, events, "run", "upsert")) {
          while (Latency.recordsIn(lake.result()) == before) {
            if (job.pause()) {
              throw job.failure("ended");
            }
          }
          seconds[i] = (System.currentTimeMillis() - job.startedAt) / 1e3;
          indexBytes = job.indexBytes();
        }
      }
      secondsToScan(lake.result(), oracle);
    }
    Spread spread = Spread.of(seconds);
    Map<String, Double> figures = new LinkedHashMap<>();
    figures.put("From starting the process again to its first commit, median, s", spread.median());
    figures.put("The same, slowest, s", spread.highest());
    figures.put("Index, bytes per key", (double) indexBytes / events.keys());
    return figures;
  }

  /** The time from a commit of a few new changes to that of their intervals. */
  static Map<String, Double> smallCommitsOfAHistory(
      Bench bench, Path folder, Events events, Oracle before) throws Exception {
    double[] seconds = new double[COMMITS];
    int sent = events.count();
    try (Lake lake = new Lake(folder);
        TopicFeed feed = bench.feed(events);
        Child job = bench.tidewater(folder, events, "run", "history", "--no-maintain")) {
      for (int i = 0; i < COMMITS; i++) {
        IntStream.range(sent, sent + FEW_EVENTS).forEach(feed::send);
        feed.flush();
        sent += FEW_EVENTS;
        while (Latency.recordsIn(lake.result()) < sent) {
          if (job.pause()) {
            throw job.failure("ended");
          }
        }
        long changed = Lake.lastWrite(lake.table(Settings.TABLE + "_changes")).timestampMillis();
        seconds[i] = (Lake.lastWrite(lake.result()).timestampMillis() - changed) / 1e3;
      }
      secondsToScan(lake.result(), Oracle.intervalsOfStatus(events, sent));
    }
    Spread spread = Spread.of(seconds);
    Map<String, Double> figures = new LinkedHashMap<>();
    figures.put("Working out the intervals of 1,000 more changes, median, s", spread.median());
    figures.put("The same, slowest, s", spread.highest());
    return figures;
  }

  static double secondsToScan(Table table, Oracle oracle) throws IOException {
    Lake.Scan scan = Lake.scan(table, table.currentSnapshot(), oracle);
    if (scan.wrongRows() > 0) {
      throw new IllegalStateException(table.location() + " differs from the oracle.");
    }
    return scan.seconds();
  }
}
