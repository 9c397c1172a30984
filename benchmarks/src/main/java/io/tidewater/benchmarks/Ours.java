package io.tidewater.benchmarks;

import io.tidewater.benchmarks.events.EncodedOrders;
import io.tidewater.benchmarks.events.Events;
import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.events.OrderEncoding;
import io.tidewater.benchmarks.events.StandInRegistry;
import io.tidewater.benchmarks.jobs.BareRollup;
import io.tidewater.benchmarks.jobs.FirstFetch;
import io.tidewater.benchmarks.rig.Child;
import io.tidewater.benchmarks.rig.ProcessStarter;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The {@code tidewater} command on a pipeline file, with default options and its own upkeep. */
record Ours(String pipeline) implements Contender {
  static final String NAME = "Tidewater";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Finish run(Bench bench, Path folder, Events events, Oracle oracle) throws Exception {
    try (Child job = start(bench, folder, events)) {
      awaitCaughtUp(job);
      return Contender.finish(job, folder);
    }
  }

  Child start(Bench bench, Path folder, Events events) throws IOException {
    return bench.tidewater(
        folder,
        events,
        "run",
        pipeline,
        pipeline.equals("rollup") ? "--drain" : "--until-caught-up");
  }

  static void awaitCaughtUp(Child job) throws IOException, InterruptedException {
    if (!job.awaitOutput("Caught up|Restarting after a failure").equals("Caught up")) {
      throw job.failure("had to restart its job");
    }
  }

  /** The upsert with a filter and two computed columns. */
  record WithExpressions() implements Contender {
    @Override
    public String name() {
      return NAME + " with expressions";
    }

    @Override
    public Oracle oracle(Events events, Oracle usual) {
      return Oracle.filteredAndComputed(events);
    }

    @Override
    public Finish run(Bench bench, Path folder, Events events, Oracle oracle) throws Exception {
      return new Ours("expressions").run(bench, folder, events, oracle);
    }
  }

  /** The upsert, from a topic that has the same events in another encoding. */
  record Encoded(OrderEncoding encoding) implements Contender {
    @Override
    public String name() {
      return NAME + " from " + encoding.label();
    }

    @Override
    public Finish run(Bench bench, Path folder, Events events, Oracle oracle) throws Exception {
      try (StandInRegistry registry = new StandInRegistry(encoding)) {
        Events encoded = new EncodedOrders(events, encoding, registry.url());
        bench.fill(encoded);
        return new Ours("encodings").run(bench, folder, encoded, oracle);
      }
    }
  }

  /** A backfill of the same events. Its clock runs from the start of its process. */
  record FromAFile(String pipeline) implements Contender {
    @Override
    public String name() {
      return NAME;
    }

    @Override
    public Finish run(Bench bench, Path folder, Events events, Oracle oracle) throws Exception {
      Path file = folder.resolve("events.jsonl");
      try (BufferedWriter lines = Files.newBufferedWriter(file)) {
        for (int event = 0; event < events.count(); event++) {
          lines.append(events.json(event, events.row(event))).append('\n');
        }
      }
      try (Child job =
          bench.tidewater(folder, events, "backfill", pipeline, "--source-file", file.toString())) {
        job.awaitSuccess();
        Files.writeString(folder.resolve(FirstFetch.FILE), Long.toString(job.startedAt));
        return Contender.finish(job, folder);
      }
    }
  }

  /** See {@link BareRollup}. */
  record WithoutEventsTable(String pipeline) implements Contender {
    @Override
    public String name() {
      return NAME + " without its events table";
    }

    @Override
    public Finish run(Bench bench, Path folder, Events events, Oracle oracle) throws Exception {
      try (Child job =
          bench.java(
              folder,
              events,
              List.of(),
              BareRollup.class,
              List.of(ProcessStarter.file("pipelines/" + pipeline + ".yaml")))) {
        job.awaitSuccess();
        return Contender.finish(job, folder);
      }
    }
  }
}
