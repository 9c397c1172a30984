package io.tidewater.cli.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.Random;

/** Where the programs are for the tests against PostgreSQL, and their seeded randomness. */
record PostgresSetup(Path bin, Path debezium, Random random) {
  private static final String PROGRAMS = "TIDEWATER_POSTGRES_BIN";

  /** Skips the test if they are missing, except in CI. */
  static PostgresSetup of(Class<?> test) {
    String bin = System.getenv().getOrDefault(PROGRAMS, "");
    String build = System.getProperty("debezium.build", "");
    boolean isReady = !bin.isEmpty() && !build.isEmpty();
    String advice =
        "Use -Ppostgres, and set " + PROGRAMS + " to PostgreSQL's bin, as .ci/run does.";
    if ("true".equals(System.getenv("CI"))) {
      assertThat(isReady).as(advice).isTrue();
    }
    assumeTrue(isReady, advice);
    long seed = Long.getLong("seed", new Random().nextLong());
    System.out.println(test.getSimpleName() + ": -Dseed=" + seed);
    return new PostgresSetup(Path.of(bin).toAbsolutePath(), Path.of(build), new Random(seed));
  }
}
