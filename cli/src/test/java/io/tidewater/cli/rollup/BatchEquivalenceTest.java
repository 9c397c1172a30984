package io.tidewater.cli.rollup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import io.tidewater.cli.rollup.Trial.Happening;
import io.tidewater.cli.testing.TestBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Whatever befalls the two jobs, together they give what a batch would. {@code -Dseeds=N} runs more
 * seeds, {@code -Dseed=N} names the first, and {@code -Dsteps=N} adds random mishaps to each.
 */
@Tag("slow")
class BatchEquivalenceTest {
  private static final int KINDS_OF_WINDOW = 4;

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void whenJobsFailAtACommit() {
    runSeeds(Long.getLong("seed", 0), KINDS_OF_WINDOW, Integer.getInteger("steps", 0), false);
  }

  @Test
  void whenProcessesHaltAtACommit() {
    runSeeds(Long.getLong("seed", 4), 1, Integer.getInteger("steps", 2), true);
  }

  @Tag("soak")
  @Test
  void whenProcessesHaltUnderEveryKindOfWindow() {
    runSeeds(Long.getLong("seed", 4), KINDS_OF_WINDOW, Integer.getInteger("steps", 2), true);
  }

  private void runSeeds(long first, int usualSeeds, int randomSteps, boolean halts) {
    int seeds = Integer.getInteger("seeds", usualSeeds);
    Set<Happening> happened = EnumSet.noneOf(Happening.class);
    assertSoftly(
        softly -> {
          for (long next = first; next < first + seeds; next++) {
            long seed = next;
            softly
                .assertThatCode(() -> happened.addAll(runSeed(seed, randomSteps, halts)))
                .as("-Dseed=%d -Dseeds=1 -Dsteps=%d", seed, randomSteps)
                .doesNotThrowAnyException();
          }
        });
    if (seeds >= KINDS_OF_WINDOW) {
      assertThat(happened).containsExactly(Happening.values());
    }
  }

  private Set<Happening> runSeed(long seed, int randomSteps, boolean halts) throws Exception {
    Path own = Files.createDirectory(directory.resolve("seed-" + seed));
    try (var trial = new Trial(BROKER, own, seed, halts)) {
      return trial.run(stepsOf(seed), randomSteps);
    }
  }

  /** Each round of four seeds takes every step, and pairs the steps with other windows. */
  private static List<Happening> stepsOf(long seed) {
    long round = seed / KINDS_OF_WINDOW;
    int turn = Math.floorMod(seed + round, KINDS_OF_WINDOW);
    List<Happening> steps = new ArrayList<>(List.of(Trial.STEPS.get(KINDS_OF_WINDOW + turn)));
    steps.add(Trial.STEPS.get(turn));
    if (steps.get(0) == Happening.OLD_SAVEPOINT) {
      // The events must have moved on since it was taken.
      steps.add(steps.remove(0));
    } else if (seed % 3 != 0 || turn == KINDS_OF_WINDOW - 1) {
      steps.add(Happening.CHECKPOINTS_DELETED);
    }
    return steps;
  }
}
