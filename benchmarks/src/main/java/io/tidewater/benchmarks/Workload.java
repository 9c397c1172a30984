package io.tidewater.benchmarks;

import io.tidewater.benchmarks.events.Events;
import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.jobs.FirstFetch;
import io.tidewater.benchmarks.rig.Lake;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.util.FileUtils;

/** Contenders that read one topic, and the rows that each must end with. */
record Workload(
    String name,
    Events events,
    Function<Events, Oracle> oracle,
    List<Contender> contenders,
    Sequel sequel) {
  /** More that is measured on the table of Tidewater's last run. */
  interface Sequel {
    Sequel NONE = (bench, folder, events, oracle) -> Map.of();

    /** The figures, by what they are of. */
    Map<String, Double> measure(Bench bench, Path folder, Events events, Oracle oracle)
        throws Exception;
  }

  /** Runs the contenders in turn, so that a slow spell of the machine falls on all of them. */
  Measurement run(Bench bench, int runs, Predicate<Contender> wanted) throws Exception {
    bench.fill(events);
    Oracle usual = oracle.apply(events);
    List<Result> results = new ArrayList<>();
    Map<String, Double> figures = Map.of();
    for (int run = 1; run <= runs; run++) {
      for (Contender contender : contenders.stream().filter(wanted).toList()) {
        Oracle expected = contender.oracle(events, usual);
        Path folder = bench.newFolder();
        Result result =
            measure(contender, contender.run(bench, folder, events, expected), folder, expected);
        result.announce(name, run);
        if (result.wrongRows() > 0 && !contender.mayBeWrong() && contender instanceof Stock) {
          // Iceberg's sink has been seen to end a bounded input with rows wrong. That is no run to
          // compare with.
          System.out.printf(
              "%s: %s had %,d rows wrong, so that run is done again.%n",
              name, contender.name(), result.wrongRows());
          FileUtils.deleteDirectory(folder.toFile());
          folder = bench.newFolder();
          result =
              measure(contender, contender.run(bench, folder, events, expected), folder, expected);
        }
        if (result.wrongRows() > 0 && !contender.mayBeWrong()) {
          throw new IllegalStateException(
              "%s differs from the oracle. See %s".formatted(contender.name(), folder));
        }
        results.add(result);
        if (run == runs && contender instanceof Ours) {
          figures = sequel.measure(bench, folder, events, expected);
        }
        FileUtils.deleteDirectory(folder.toFile());
      }
    }
    return new Measurement(name, events.count(), results, figures);
  }

  private Result measure(Contender contender, Contender.Finish finish, Path folder, Oracle expected)
      throws IOException {
    try (Lake lake = new Lake(folder)) {
      Lake.Scan scan = Lake.scan(lake.result(), Lake.lastWrite(lake.result()), expected);
      Result result =
          Result.of(contender.name(), events.count(), finish, FirstFetch.in(folder), scan);
      return contender.writesIceberg() ? result : result.withoutTable();
    }
  }
}
