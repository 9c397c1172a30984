package io.tidewater.benchmarks.views;

import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.jobs.WatchedFiles;
import io.tidewater.benchmarks.rig.Lake;
import io.tidewater.benchmarks.rig.ProcessStarter;
import io.tidewater.benchmarks.rig.Spread;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;

/** A join and an aggregate over a changelog, as views and as Flink SQL on Paimon. */
public record ViewPaceBenchmark(int keys, int runs, Predicate<String> wanted)
    implements ViewBenchmark {
  private static final String OURS = "Tidewater";
  private static final String PAIMON = "Paimon";

  @Override
  public String name() {
    return "view-pace";
  }

  @Override
  public int events() {
    return orders() * PaceInputs.REVISIONS;
  }

  @Override
  public Map<String, Double> run(ProcessStarter starter) throws Exception {
    Map<String, Double> figures = new LinkedHashMap<>();
    Path folder = starter.newFolder();
    try (Lake lake = new Lake(folder);
        ShopTables shop = new ShopTables(lake, folder, orders())) {
      PaceInputs inputs = PaceInputs.write(folder, shop, orders());
      PaimonViews paimon = new PaimonViews(starter, inputs);
      Predicate<String> hasPaimon =
          query -> Files.exists(ProcessStarter.PAIMON) && wanted.test(PAIMON + "'s " + query);
      if (hasPaimon.test("join") || hasPaimon.test("aggregate")) {
        paimon.load();
      }
      for (String query : List.of("join", "aggregate")) {
        Oracle oracle = query.equals("join") ? shop.ordersWithCity() : shop.totalsByCustomer();
        List<PaceTiming> ours = new ArrayList<>();
        List<PaceTiming> theirs = new ArrayList<>();
        for (int run = 1; run <= runs; run++) {
          if (wanted.test(OURS + "'s " + query)) {
            ours.add(announced(OURS, query, runOurs(starter, lake, inputs, query, run, oracle)));
          }
          if (hasPaimon.test(query)) {
            theirs.add(announced(PAIMON, query, paimon.run(query, oracle)));
          }
        }
        addFigures(OURS + "'s " + query, ours, figures);
        addFigures(PAIMON + "'s " + query, theirs, figures);
        if (!ours.isEmpty() && !theirs.isEmpty()) {
          figures.put(
              "Tidewater's " + query + " over Paimon's",
              pace(ours).median() / pace(theirs).median());
        }
      }
    }
    return figures;
  }

  /**
   * A view that is behind skips to the newest snapshot. So it is shown the next only once it has
   * begun on the last, and processes every change, as Paimon does.
   */
  private static PaceTiming runOurs(
      ProcessStarter starter, Lake lake, PaceInputs inputs, String query, int run, Oracle oracle)
      throws Exception {
    Path folder = starter.newFolder();
    Map<String, String> variables = new HashMap<>(ProcessStarter.catalogIn(inputs.folder()));
    variables.put("VIEW", "bench." + query + "_" + run);
    List<Snapshot> snapshots = inputs.ofOrders();
    inputs.show(0);
    try (RunningView view = new RunningView(starter, lake, folder, "view-" + query, variables)) {
      view.await(snapshots.get(0));
      double cpuBefore = view.process.usage().cpuSeconds();
      for (int revision = 1; revision <= PaceInputs.REVISIONS; revision++) {
        inputs.show(revision);
        while (WatchedFiles.firstRead(folder, snapshots.get(revision)).isEmpty()) {
          view.process.pauseWhileRunning();
        }
      }
      long ended = view.await(snapshots.get(PaceInputs.REVISIONS)).timestampMillis();
      long began = WatchedFiles.firstRead(folder, snapshots.get(1)).orElseThrow();
      began =
          Math.min(
              began, WatchedFiles.firstRead(folder, inputs.ofCustomers().get(1)).orElse(began));
      if (view.steps() < snapshots.size()) {
        throw view.process.failure("skipped a snapshot");
      }
      view.requireEqualTo(oracle);
      return new PaceTiming((ended - began) / 1e3, view.process.usage().cpuSeconds() - cpuBefore);
    }
  }

  private PaceTiming announced(String contender, String query, PaceTiming timing) {
    System.err.printf(
        "%s: %s's %s, %,.0f changes/s%n", name(), contender, query, events() / timing.seconds());
    return timing;
  }

  private void addFigures(String of, List<PaceTiming> timings, Map<String, Double> figures) {
    if (!timings.isEmpty()) {
      figures.put(of + ", changes/s, median", pace(timings).median());
      figures.put(of + ", lowest", pace(timings).lowest());
      figures.put(of + ", highest", pace(timings).highest());
      figures.put(
          of + ", CPU, median, s",
          Spread.of(timings.stream().mapToDouble(PaceTiming::cpuSeconds).toArray()).median());
    }
  }

  private Spread pace(List<PaceTiming> timings) {
    return Spread.of(timings.stream().mapToDouble(timing -> events() / timing.seconds()).toArray());
  }

  private int orders() {
    return keys / 2;
  }
}
