package io.tidewater.sinks.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskMapTest {
  private static final long SEED = Long.getLong("seed", 0);

  @TempDir Path directory;

  @Test
  void agreesWithAHashMapThroughGrowthMovesAndForgottenFiles() {
    System.out.println("DiskMapTest seed " + SEED);
    Random random = new Random(SEED);
    AtomicInteger oldestFile = new AtomicInteger();
    Map<String, DiskMap.Value> oracle = new HashMap<>();
    try (DiskMap map = new DiskMap(directory, file -> file >= oldestFile.get())) {
      for (int step = 0; step < 300_000; step++) {
        int file = step / 10_000;
        oldestFile.set(file < 15 ? 0 : file - 2);
        String key = "k".repeat(random.nextInt(500) == 0 ? 50_000 : 1) + random.nextInt(90_000);
        byte[] version = new byte[step == 0 || random.nextInt(50) == 0 ? 600 : random.nextInt(40)];
        random.nextBytes(version);
        // Endings of any length that versions share, as they do a topic's name.
        Arrays.fill(version, random.nextInt(version.length + 1), version.length, (byte) 7);
        DiskMap.Value value = new DiskMap.Value(version, file, step);
        assertThat(text(map.put(key.getBytes(UTF_8), value), oldestFile.get()))
            .isEqualTo(text(oracle.put(key, value), oldestFile.get()));
      }
      oracle.forEach(
          (key, value) ->
              assertThat(text(map.get(key.getBytes(UTF_8)), oldestFile.get()))
                  .isEqualTo(text(value, oldestFile.get())));
      assertThat(directory).as("a crash would leave nothing").isEmptyDirectory();
    }
  }

  @Test
  void keysOfFilesThatAreGoneGiveTheirSpaceBack() {
    AtomicInteger current = new AtomicInteger();
    try (DiskMap map = new DiskMap(directory, file -> file == current.get())) {
      for (int key = 0; key < 500_000; key++) {
        current.set(key / 1000);
        map.put(
            Integer.toString(key).getBytes(UTF_8),
            new DiskMap.Value(new byte[8], current.get(), 0));
      }
      assertThat(map.bytesOnDisk()).isLessThan(500_000);
    }
  }

  @Test
  void anEndingThatAllVersionsShareTakesNoRoom() {
    try (DiskMap bare = new DiskMap(directory, file -> true);
        DiskMap named = new DiskMap(directory, file -> true)) {
      for (int i = 1000; i < 9000; i++) {
        byte[] key = Integer.toString(i).getBytes(UTF_8);
        bare.put(key, new DiskMap.Value(key, 0, 0));
        named.put(key, new DiskMap.Value((i + "a topic with a long name").getBytes(UTF_8), 0, 0));
      }

      assertThat(named.bytesOnDisk()).isEqualTo(bare.bytesOnDisk());
    }
  }

  @Test
  void faultsSayWhatIsWrong() throws IOException {
    try (DiskMap map = new DiskMap(directory, file -> true)) {
      assertThatThrownBy(() -> map.put(new byte[2 << 20], new DiskMap.Value(new byte[0], 0, 0)))
          .hasMessageContaining("the limit is 1048576");
    }
    Path file = Files.createFile(directory.resolve("not-a-directory"));
    assertThatThrownBy(() -> new DiskMap(file, unused -> true).close())
        .hasMessageContainingAll("key index", file.toString());
  }

  /** An entry of a file that is gone may be kept or dropped. */
  private static String text(DiskMap.Value value, int oldestFile) {
    return value == null || value.file() < oldestFile
        ? "absent"
        : value.file() + " " + value.position() + " " + Arrays.toString(value.version());
  }
}
