package io.tidewater.benchmarks;

import io.tidewater.benchmarks.events.Events;
import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.jobs.Settings;
import io.tidewater.benchmarks.rig.Child;
import io.tidewater.benchmarks.rig.Lake;
import java.nio.file.Path;

/** One way of bringing a topic into a table. */
interface Contender {
  /**
   * A finished run. Its rows are in {@link Settings#TABLE}, and the time is that of its last
   * commit.
   */
  record Finish(long startedAt, long committedAt, Child.Usage usage) {}

  String name();

  /** Whether its table may differ from the oracle's without failing the benchmarks. */
  default boolean mayBeWrong() {
    return false;
  }

  /** Whether the table is the one that it wrote, so that a scan of it says something. */
  default boolean writesIceberg() {
    return true;
  }

  /** The rows that its table must hold, where the others' must hold these. */
  default Oracle oracle(Events events, Oracle usual) {
    return usual;
  }

  Finish run(Bench bench, Path folder, Events events, Oracle oracle) throws Exception;

  static Finish finish(Child job, Path folder) {
    try (Lake lake = new Lake(folder)) {
      return new Finish(
          job.startedAt, Lake.lastWrite(lake.result()).timestampMillis(), job.usage());
    }
  }
}
