package io.tidewater.cli.demo;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.progress.Counts;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.apache.iceberg.Table;

/**
 * What the chapters work with.
 *
 * @param tables loads the pipeline's table as it is now, if it exists
 * @param childMain runs the {@code tidewater} command in a child process
 * @param stopRequested is done after Ctrl-C
 */
public record DemoContext(
    DemoFolder folder,
    Pipeline pipeline,
    KafkaAccess kafka,
    Callable<Optional<Table>> tables,
    Class<?> childMain,
    DemoCommandRunner commands,
    Future<?> stopRequested) {

  private static final Duration TICK = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  Table table() throws Exception {
    return tables.call().orElseThrow(() -> CommandException.failed("The demo's table is gone."));
  }

  /** How many records the table has taken. */
  long committed() throws Exception {
    return tables
        .call()
        .map(table -> TableProgress.of(table, TableProgress.LIVE).counts().get(Counts.READ))
        .orElse(0L);
  }

  /** Asks ten times a second until the answer is yes. */
  void await(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    do {
      Thread.sleep(TICK.toMillis());
      failIfStopped();
      if (System.nanoTime() - deadline > 0) {
        throw CommandException.failed(
            "Waited %s minutes for %s. The logs are in %s"
                .formatted(PATIENCE.toMinutes(), what, folder.root().resolve("logs")));
      }
    } while (!condition.call());
  }

  void failIfStopped() {
    if (stopRequested.isDone()) {
      throw CommandException.failed("Stopped before the end of the demo.");
    }
  }
}
