package io.tidewater.cli.many.faults;

import io.tidewater.cli.testing.TestBroker;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Kills a job between the commits of different tables, and rolls one back alone. {@code -Dseeds=N}
 * runs more seeds, {@code -Dseed=N} names the first, and {@code -Dsteps=N} adds random steps to
 * each.
 */
@Tag("slow")
class ManyTablesSimulationTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  /** Of two seeds in a row, one gives each kind of table a topic of its own. */
  static LongStream seeds() {
    long first = Long.getLong("seed", 0);
    return LongStream.range(first, first + Integer.getInteger("seeds", 2));
  }

  @ParameterizedTest(name = "-Dseed={0} -Dseeds=1")
  @MethodSource("seeds")
  void everyTableEqualsItsOracle(long seed, @TempDir Path directory) throws Exception {
    try (var simulation = new ManyTablesSimulation(BROKER, directory, seed)) {
      simulation.run(Integer.getInteger("steps", 0));
    }
  }
}
