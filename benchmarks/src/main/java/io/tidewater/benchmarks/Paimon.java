package io.tidewater.benchmarks;

import io.tidewater.benchmarks.events.Events;
import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.jobs.Settings;
import io.tidewater.benchmarks.rig.Child;
import io.tidewater.benchmarks.rig.Lake;
import io.tidewater.benchmarks.rig.PaimonResult;
import io.tidewater.benchmarks.rig.ProcessStarter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Flink SQL into a Paimon table with a primary key and a sequence field. */
record Paimon(String script) implements Contender {

  static boolean isAtHand() {
    return Files.exists(ProcessStarter.PAIMON);
  }

  @Override
  public String name() {
    return "Paimon";
  }

  @Override
  public boolean writesIceberg() {
    return false;
  }

  @Override
  public Finish run(Bench bench, Path folder, Events events, Oracle oracle) throws Exception {
    try (Lake lake = new Lake(folder)) {
      lake.create(Settings.TABLE, oracle.columns(), List.of(), null);
    }
    Child job = Stock.runToEnd(bench, folder, events, List.of(ProcessStarter.PAIMON), script);
    Stock.runToEnd(bench, folder, events, List.of(ProcessStarter.PAIMON), "paimon-copy");
    return new Finish(job.startedAt, PaimonResult.lastWrite(folder), job.usage());
  }
}
