package io.tidewater.sinks.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.simulation.Simulation.Shape;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Run more with {@code -Dseeds=500}, or replay one with {@code -Dseed=17 -Dseeds=1}. */
class SimulationTest {
  private static final long FIRST_SEED = Long.getLong("seed", 0);
  private static final long SEEDS = Long.getLong("seeds", 20);
  private static final long QUICK_SEEDS = Long.getLong("seeds", 2);
  private static final AtomicLong SEEDS_RUN = new AtomicLong();
  private static final List<Shape> SHAPES = List.of(Shape.values());
  private static final Map<String, Integer> COUNTS = new ConcurrentSkipListMap<>();

  static LongStream seeds() {
    return LongStream.range(FIRST_SEED, FIRST_SEED + QUICK_SEEDS);
  }

  static LongStream moreSeeds() {
    return LongStream.range(FIRST_SEED + QUICK_SEEDS, FIRST_SEED + SEEDS);
  }

  // Iceberg spends half of a small commit asleep, waiting for its thread pools.
  @Execution(ExecutionMode.CONCURRENT)
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void everySnapshotAgreesWithTheOracle(long seed, @TempDir Path scratch) {
    SEEDS_RUN.incrementAndGet();
    Shape shape = SHAPES.get((int) (seed % SHAPES.size()));
    int formatVersion = 2 + (int) (seed % 2);
    try {
      new Simulation(
              seed,
              shape,
              formatVersion,
              random -> new WholeRowOracle(shape != Shape.APPEND, random),
              scratch,
              COUNTS)
          .run();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          "Seed %d (%s, format %d) failed".formatted(seed, shape, formatVersion), e);
    }
  }

  @Tag("slow")
  @Execution(ExecutionMode.CONCURRENT)
  @ParameterizedTest(name = "seed {0}", allowZeroInvocations = true)
  @MethodSource("moreSeeds")
  void soItDoesForEnoughSeedsToMeetEveryFault(long seed, @TempDir Path scratch) {
    everySnapshotAgreesWithTheOracle(seed, scratch);
  }

  @AfterAll
  static void everyFaultOccurred() {
    System.out.printf("Simulated %d seeds from %d: %s%n", SEEDS_RUN.get(), FIRST_SEED, COUNTS);
    if (SEEDS_RUN.get() >= 20) {
      assertThat(COUNTS)
          .containsKeys(
              "crashes",
              "unknown outcomes",
              "compactions",
              "compactions of tombstones",
              "outside deletes",
              "outside updates",
              "rollbacks",
              "stops after a rollback",
              "expiries",
              "expiries that drop parent ids",
              "expiries after a rollback",
              "commits that kept one snapshot",
              "changes of partitioning",
              "upkeep: COMPACT",
              "upkeep: TOMBSTONES",
              "upkeep: MANIFESTS",
              "upkeep: EXPIRE",
              "upkeep: ORPHANS",
              "upkeep: deletes carried over",
              "upkeep: crashes");
    }
  }
}
