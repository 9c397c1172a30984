package io.tidewater.benchmarks;

import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.events.Orders;
import io.tidewater.benchmarks.events.Orders.Disorder;
import io.tidewater.benchmarks.events.ShopOrders;
import io.tidewater.benchmarks.jobs.DynamicSinkJob;
import io.tidewater.benchmarks.jobs.FirstFetch;
import io.tidewater.benchmarks.jobs.Settings;
import io.tidewater.benchmarks.rig.Child;
import io.tidewater.benchmarks.rig.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;

/**
 * The events of {@code upsert} in many tables, beside the same events in one. The tables are
 * created first, and each run starts from a copy of them.
 *
 * @param name also that of the pipeline file
 */
record ManyTables(String name, Shops shops) {
  static final String OWN_TOPICS = "many-tables";
  static final String ONE_TOPIC = "mixed-topic";

  private static final String ONE_TABLE = Ours.NAME + ", one table";
  private static final String DYNAMIC = "DynamicIcebergSink";
  private static final Duration LULL = Duration.ofSeconds(2);

  static List<ManyTables> all(int tables, int keys) {
    Orders orders = new Orders(keys, 30, Disorder.OVERTAKEN);
    return List.of(
        new ManyTables(OWN_TOPICS, Shops.withOwnTopics(OWN_TOPICS, tables, orders)),
        new ManyTables(ONE_TOPIC, Shops.inOneTopic(ONE_TOPIC, tables, orders)));
  }

  List<String> contenders() {
    return shops.load().isMixed()
        ? List.of(Ours.NAME, ONE_TABLE)
        : List.of(Ours.NAME, ONE_TABLE, DYNAMIC);
  }

  /** Runs the contenders in turn. */
  Measurement run(Bench bench, int runs, Predicate<String> wanted) throws Exception {
    List<String> chosen = contenders().stream().filter(wanted).toList();
    Map<String, Double> figures = new LinkedHashMap<>();
    shops.begin(bench);
    // A table records where it is, so each copy goes back to this folder.
    Path folder = bench.newFolder();
    Path created = bench.newFolder();
    if (chosen.contains(Ours.NAME)) {
      try (Child job = new Ours(name).start(bench, folder, shops.load())) {
        Ours.awaitCaughtUp(job);
        figures.put(
            "From starting the process until all tables are created and have their first rows, s",
            (lastWrite(folder, shops.first()) - job.startedAt) / 1e3);
      }
      FirstFetch.forget(folder);
      copy(folder, created);
    }
    long loadBegan = System.currentTimeMillis();
    bench.fill(shops.load());
    Map<String, Oracle> oracles = shops.oracles();

    List<Result> results = new ArrayList<>();
    for (int run = 1; run <= runs; run++) {
      for (String contender : chosen) {
        FileUtils.cleanDirectory(folder.toFile());
        Result result;
        if (contender.equals(ONE_TABLE)) {
          result = inOneTable(bench, folder);
        } else if (contender.equals(DYNAMIC)) {
          result = measure(contender, runDynamicSink(bench, folder, loadBegan), folder, oracles);
        } else {
          copy(created, folder);
          result = measure(contender, runOnceStarted(bench, folder), folder, oracles);
        }
        result.announce(name, run);
        // Iceberg's sink keeps the last event to arrive.
        if (result.wrongRows() > 0 && !contender.equals(DYNAMIC)) {
          throw new IllegalStateException(
              "%s differs from the oracle. See %s".formatted(contender, folder));
        }
        results.add(result);
      }
    }
    if (chosen.contains(Ours.NAME) && !shops.load().isMixed()) {
      FileUtils.cleanDirectory(folder.toFile());
      copy(created, folder);
      figures.put(
          "From starting it again until every busy topic is being read, s",
          secondsToRestart(bench, folder));
    }
    FileUtils.deleteDirectory(folder.toFile());
    return new Measurement(name, shops.load().count(), results, figures);
  }

  /**
   * Holds the records back until all tables have started, as each does with a write to the catalog.
   */
  private Child runOnceStarted(Bench bench, Path folder) throws IOException, InterruptedException {
    Path hold = Files.createFile(folder.resolve(FirstFetch.HOLD));
    try (Child job = new Ours(name).start(bench, folder, shops.load())) {
      while (FirstFetch.topicsIn(folder) == 0
          || Files.getLastModifiedTime(Settings.catalogFile(folder))
              .toInstant()
              .plus(LULL)
              .isAfter(Instant.now())) {
        job.pauseWhileRunning();
      }
      Files.delete(hold);
      Ours.awaitCaughtUp(job);
      return job;
    }
  }

  private double secondsToRestart(Bench bench, Path folder)
      throws IOException, InterruptedException {
    try (Child job = new Ours(name).start(bench, folder, shops.load())) {
      while (FirstFetch.topicsIn(folder) < shops.load().topics().size()) {
        job.pauseWhileRunning();
      }
      job.kill();
      return (System.currentTimeMillis() - job.startedAt) / 1e3;
    }
  }

  private Result inOneTable(Bench bench, Path folder) throws Exception {
    Orders orders = shops.load().orders();
    bench.fill(orders);
    Oracle oracle = Oracle.newestOfEachKey(orders);
    Contender.Finish finish = new Ours("upsert").run(bench, folder, orders, oracle);
    try (Lake lake = new Lake(folder)) {
      Lake.Scan scan = Lake.scan(lake.result(), Lake.lastWrite(lake.result()), oracle);
      return Result.of(ONE_TABLE, orders.count(), finish, FirstFetch.in(folder), scan);
    }
  }

  /** Its tables exist too, and the quiet ones have their rows. */
  private Child runDynamicSink(Bench bench, Path folder, long loadBegan)
      throws IOException, InterruptedException {
    try (Lake lake = new Lake(folder)) {
      Map<String, Table> tables = new HashMap<>();
      Stream.concat(shops.first().shops().stream(), shops.load().shops().stream())
          .forEach(
              shop ->
                  tables.put(
                      shop,
                      lake.create(
                          Settings.tableOf(shop),
                          shops.load().columns(),
                          List.of("order_id"),
                          null)));
      Map<Table, List<Record>> rows = new HashMap<>();
      Oracle.rowsByShop(
          shops.first(),
          (shop, values) -> {
            Table table = Objects.requireNonNull(tables.get(shop));
            Record row = GenericRecord.create(table.schema());
            IntStream.range(0, values.size())
                .forEach(column -> row.set(column, values.get(column)));
            rows.computeIfAbsent(table, unused -> new ArrayList<>()).add(row);
          });
      for (Map.Entry<Table, List<Record>> quiet : rows.entrySet()) {
        Lake.append(quiet.getKey(), Map.of(), quiet.getValue());
      }
    }
    try (Child job =
        bench.java(
            folder,
            shops.load(),
            List.of(),
            DynamicSinkJob.class,
            List.of(shops.load().shops().get(0), loadBegan))) {
      job.awaitSuccess();
      return job;
    }
  }

  private Result measure(String contender, Child job, Path folder, Map<String, Oracle> oracles)
      throws IOException {
    var finish = new Contender.Finish(job.startedAt, lastWrite(folder, shops.load()), job.usage());
    try (Lake lake = new Lake(folder)) {
      return Result.of(
          contender, shops.load().count(), finish, FirstFetch.in(folder), lake.scan(oracles));
    }
  }

  private static long lastWrite(Path folder, ShopOrders orders) {
    try (Lake lake = new Lake(folder)) {
      return orders.shops().stream()
          .mapToLong(shop -> Lake.lastWrite(lake.ofShop(shop)).timestampMillis())
          .max()
          .orElseThrow();
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.skip(1).toList()) {
        Files.copy(file, to.resolve(from.relativize(file)));
      }
    }
  }
}
