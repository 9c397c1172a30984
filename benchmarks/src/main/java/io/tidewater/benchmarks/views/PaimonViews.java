package io.tidewater.benchmarks.views;

import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.jobs.Settings;
import io.tidewater.benchmarks.jobs.SqlJob;
import io.tidewater.benchmarks.rig.Child;
import io.tidewater.benchmarks.rig.Lake;
import io.tidewater.benchmarks.rig.PaimonResult;
import io.tidewater.benchmarks.rig.ProcessStarter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The queries of {@code view-pace} in Flink SQL, from Paimon's changelog into a Paimon table. */
record PaimonViews(ProcessStarter starter, PaceInputs inputs) {
  private static final List<String> TABLES = List.of("customers", "orders");

  /** Copies the inputs' commits to Paimon, which works out their changelog as it takes them. */
  void load() throws IOException, InterruptedException {
    try (Child job = start(inputs.folder(), "paimon-inputs")) {
      job.awaitSuccess();
    }
  }

  /** The job starts on tables that look empty, and gets their snapshots once it is running. */
  PaceTiming run(String query, Oracle oracle) throws IOException, InterruptedException {
    Path folder = starter.newFolder();
    renameInInputs("snapshot", "hidden");
    PaceTiming timing;
    try (Child job = start(folder, "paimon-view", "paimon-view-" + query)) {
      while (!hasCheckpoint(folder)) {
        job.pauseWhileRunning();
      }
      double cpuBefore = job.usage().cpuSeconds();
      renameInInputs("hidden", "snapshot");
      long began = System.currentTimeMillis();
      job.awaitSuccess();
      timing =
          new PaceTiming(
              (PaimonResult.lastWrite(folder) - began) / 1e3, job.usage().cpuSeconds() - cpuBefore);
    }
    try (Lake lake = new Lake(folder)) {
      lake.create(Settings.TABLE, oracle.columns(), List.of(), null);
      try (Child copy = start(folder, "paimon-copy")) {
        copy.awaitSuccess();
      }
      if (Lake.scan(lake.result(), lake.result().currentSnapshot(), oracle).wrongRows() > 0) {
        throw new IllegalStateException("Paimon differs from the oracle. See " + folder);
      }
    }
    return timing;
  }

  private Child start(Path folder, String... scripts) throws IOException {
    return starter.java(
        folder,
        Map.of("INPUTS", inputs.folder().toString()),
        List.of(ProcessStarter.PAIMON),
        SqlJob.class,
        Stream.concat(Stream.of("settings"), Stream.of(scripts))
            .map(script -> ProcessStarter.file("stock/" + script + ".sql"))
            .toList());
  }

  private void renameInInputs(String from, String to) throws IOException {
    for (String name : TABLES) {
      Path table = inputs.folder().resolve("paimon/default.db/" + name);
      Files.move(table.resolve(from), table.resolve(to));
    }
  }

  private static boolean hasCheckpoint(Path folder) {
    File[] jobs = folder.resolve("checkpoints").toFile().listFiles();
    return jobs != null
        && Stream.of(jobs)
            .flatMap(job -> Stream.ofNullable(job.listFiles()).flatMap(Stream::of))
            .anyMatch(checkpoint -> new File(checkpoint, "_metadata").exists());
  }
}
