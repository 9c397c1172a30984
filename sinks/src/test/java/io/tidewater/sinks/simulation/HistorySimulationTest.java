package io.tidewater.sinks.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * With {@code -DexcludedGroups=}, run more with {@code -Dseeds=500}, or replay one with {@code
 * -Dseed=17 -Dseeds=1}.
 */
@Tag("slow")
class HistorySimulationTest {
  private static final long FIRST_SEED = Long.getLong("seed", 0);
  private static final long SEEDS = Long.getLong("seeds", 12);
  private static final Map<String, Integer> COUNTS = new ConcurrentSkipListMap<>();

  static LongStream seeds() {
    return LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS);
  }

  @Execution(ExecutionMode.CONCURRENT)
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void everySnapshotIsTheBatchHistoryOfWhatItHasRead(long seed, @TempDir Path scratch) {
    try {
      new HistorySimulation(seed, scratch, COUNTS).run();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("Seed " + seed + " failed", e);
    }
  }

  @AfterAll
  static void everyFaultOccurred() {
    System.out.printf("Simulated %d histories from seed %d: %s%n", SEEDS, FIRST_SEED, COUNTS);
    if (SEEDS >= 12) {
      assertThat(COUNTS)
          .containsKeys(
              "crashes before the changes",
              "crashes between the tables",
              "crashes before the history",
              "crashes after the history",
              "races",
              "false failures",
              "holds",
              "discards",
              "rollbacks of changes",
              "COMPACT of changes",
              "COMPACT of history",
              "EXPIRE of changes",
              "EXPIRE of history");
    }
  }
}
