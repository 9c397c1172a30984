package io.tidewater.cli.rollup;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Weighs savepoints. They are taken from the heap backend, which writes each live entry and timer
 * and nothing else, whereas RocksDB's files also hold what compaction has yet to drop.
 */
@Tag("slow")
class FlatStateTest {
  private static final int SHORT_STREAM = 18_000;
  private static final int CITIES = 50;

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(strings = {"{tumbling: 10m}", "{sliding: 30m, every: 10m}"})
  void norDoesItForOtherWindows(String window) throws IOException {
    aStreamTenTimesLongerLeavesNoMoreState(window);
  }

  @ParameterizedTest
  @ValueSource(strings = "{session: 30s}")
  void aStreamTenTimesLongerLeavesNoMoreState(String window) throws IOException {
    long empty = stateAfter(1, window);
    long once = stateAfter(SHORT_STREAM, window);
    long tenfold = stateAfter(10 * SHORT_STREAM, window);

    System.out.printf("State of %s: %d, %d and %d bytes%n", window, empty, once, tenfold);
    assertThat(once).as("open windows weigh something").isGreaterThan(2 * empty);
    assertThat(tenfold).isLessThan(once + once / 20);
  }

  private long stateAfter(int events, String window) throws IOException {
    Path own = Files.createDirectory(directory.resolve(events + "-events"));
    try (var pipeline = new TestPipeline(BROKER, own, 1)) {
      Rollups.ofSales(
              pipeline,
              "window: %s, aggregates: %s, dedupe-by: [id]".formatted(window, Batch.AGGREGATES))
          .with("event-time", "{column: at, out-of-orderness: 15m}")
          .with("flink", "{state.backend.type: hashmap}");
      pipeline.send(
          0, IntStream.range(0, events).mapToObj(FlatStateTest::sale).toArray(String[]::new));
      pipeline.catchUp();
      // The first savepoint also holds the last batch, whose size depends on when checkpoints fell.
      pipeline.catchUp();
      assertThat(pipeline.count("accepted")).isEqualTo(events);
      try (Stream<Path> paths = Files.walk(Rollups.savepoint(pipeline))) {
        List<File> files = paths.map(Path::toFile).filter(File::isFile).toList();
        return files.stream().mapToLong(File::length).sum();
      }
    }
  }

  /** One a second, each with an id of its own. */
  private static String sale(int number) {
    return new Event(
            0,
            number,
            "%07d".formatted(number),
            "city " + number % CITIES,
            "buyer " + number % 3,
            BigDecimal.TEN,
            Instant.parse("2021-03-02T00:00:00Z").plusSeconds(number))
        .json();
  }
}
