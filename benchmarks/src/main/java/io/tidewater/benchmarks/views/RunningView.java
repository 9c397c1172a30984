package io.tidewater.benchmarks.views;

import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.rig.Child;
import io.tidewater.benchmarks.rig.Lake;
import io.tidewater.benchmarks.rig.ProcessStarter;
import io.tidewater.sinks.view.ViewProgress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** A {@code tidewater run} of a view, and its table. */
final class RunningView implements AutoCloseable {
  final Child process;
  private final Lake lake;
  private final String name;

  /**
   * Starts it.
   *
   * @param folder its working directory
   * @param variables those of the pipeline file; with {@code VIEW} for the name of its table
   */
  RunningView(
      ProcessStarter starter,
      Lake lake,
      Path folder,
      String pipeline,
      Map<String, String> variables)
      throws IOException {
    this.lake = lake;
    this.name = Objects.requireNonNull(variables.get("VIEW"));
    this.process = starter.tidewater(folder, variables, "run", pipeline, "--no-maintain");
  }

  /** Waits until the view has reached this snapshot of an input, and returns its own snapshot. */
  Snapshot await(Snapshot ofInput) throws InterruptedException {
    while (true) {
      Optional<Table> view = lake.find(name);
      if (view.flatMap(ViewProgress::of).stream()
          .flatMap(progress -> progress.inputs().values().stream())
          .anyMatch(input -> Objects.equals(input.snapshot(), ofInput.snapshotId()))) {
        return view.orElseThrow().currentSnapshot();
      }
      process.pauseWhileRunning();
    }
  }

  /** How many steps have brought the view to where it is. */
  long steps() {
    return ViewProgress.of(lake.table(name)).orElseThrow().step();
  }

  /** Lets it run for so long, and returns the seconds of CPU time that it took. */
  double runFor(Duration time) throws InterruptedException {
    process.pauseWhileRunning();
    double before = process.usage().cpuSeconds();
    for (long end = System.nanoTime() + time.toNanos(); System.nanoTime() - end < 0; ) {
      process.pauseWhileRunning();
    }
    return process.usage().cpuSeconds() - before;
  }

  void requireEqualTo(Oracle oracle) throws IOException {
    Table view = lake.table(name);
    if (Lake.scan(view, view.currentSnapshot(), oracle).wrongRows() > 0) {
      throw process.failure("wrote a view that differs from the oracle");
    }
  }

  @Override
  public void close() {
    process.close();
  }
}
