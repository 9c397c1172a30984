package io.tidewater.benchmarks;

import io.tidewater.benchmarks.events.Events;
import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.jobs.Settings;
import io.tidewater.benchmarks.jobs.SqlJob;
import io.tidewater.benchmarks.rig.Child;
import io.tidewater.benchmarks.rig.Lake;
import io.tidewater.benchmarks.rig.ProcessStarter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Flink SQL, with Flink's Kafka connector and Iceberg's sink.
 *
 * @param key empty to append
 * @param dayOf the column by whose day the table is partitioned
 */
record Stock(
    String name, String script, List<String> key, @Nullable String dayOf, boolean mayBeWrong)
    implements Contender {
  static Stock right(String name, String script, String... key) {
    return new Stock(name, script, List.of(key), null, false);
  }

  /** The last event to arrive wins. */
  static Stock byArrival(String script, String key) {
    return new Stock("Stock upsert", script, List.of(key), null, true);
  }

  @Override
  public Finish run(Bench bench, Path folder, Events events, Oracle oracle) throws Exception {
    try (Lake lake = new Lake(folder)) {
      lake.create(Settings.TABLE, oracle.columns(), key, dayOf);
      lake.create(Settings.TABLE + "_events", events.columns(), List.of(), null);
    }
    return Contender.finish(runToEnd(bench, folder, events, List.of(), script), folder);
  }

  static Child runToEnd(Bench bench, Path folder, Events events, List<Path> moreJars, String script)
      throws IOException, InterruptedException {
    try (Child job =
        bench.java(
            folder,
            events,
            moreJars,
            SqlJob.class,
            List.of(
                ProcessStarter.file("stock/settings.sql"),
                ProcessStarter.file("stock/topics.sql"),
                ProcessStarter.file("stock/" + script + ".sql")))) {
      job.awaitSuccess();
      return job;
    }
  }
}
