package io.tidewater.sinks.internal.changes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NetChangesTest {
  @TempDir Path directory;

  @ParameterizedTest(name = "{0} bytes, keyed: {1}")
  @CsvSource({"1000000, true", "20000, true", "20000, false", "1, true"})
  void theRemainderIsTheSameHoweverMuchIsSpilled(long maxBytes, boolean isKeyed) throws Exception {
    Random random = new Random(Long.getLong("seed", 1));
    try (NetChanges sums = new NetChanges(directory, maxBytes)) {
      // The second round shows that a drain leaves nothing behind.
      for (int round = 0; round < 2; round++) {
        Map<String, Long> expected = new HashMap<>();
        for (int i = 0; i < 1000; i++) {
          String key = "key " + random.nextInt(80);
          String row = key + "/" + random.nextInt(3);
          long count = random.nextBoolean() ? 1 : -1;
          sums.add(isKeyed ? key.getBytes(UTF_8) : new byte[0], row.getBytes(UTF_8), count);
          expected.merge(row, count, (one, other) -> one + other == 0 ? null : one + other);
        }

        List<String> keys = new ArrayList<>();
        Map<String, Long> remainder = new HashMap<>();
        sums.drain(
            (key, nets) -> {
              keys.add(new String(key, UTF_8));
              for (NetChanges.Net net : nets) {
                String row = new String(net.row(), UTF_8);
                assertThat(isKeyed ? row.split("/", 2)[0] : row).isEqualTo(new String(key, UTF_8));
                assertThat(remainder.put(row, net.count())).isNull();
              }
            });

        assertThat(remainder).isEqualTo(expected);
        assertThat(keys).doesNotHaveDuplicates();
      }
    }
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void onlyRowsThatRemainTakeMemoryAndPastItsLimitTheyGoToDisk() throws Exception {
    try (NetChanges sums = new NetChanges(directory.resolve("missing"), 1000)) {
      for (int i = 0; i < 100; i++) {
        sums.add(new byte[0], new byte[] {(byte) i}, 1);
        sums.add(new byte[0], new byte[] {(byte) i}, -1);
      }
      assertThatThrownBy(() -> sums.add(new byte[0], new byte[1000], 1))
          .isInstanceOf(NoSuchFileException.class);
    }
  }

  @Test
  void rowsOfOneRankComeTogether() throws Exception {
    List<Integer> order = new ArrayList<>();
    try (NetChanges sums = new NetChanges(directory, 1000)) {
      for (byte row = 0; row < 6; row++) {
        sums.add(new byte[0], new byte[] {row}, 1);
      }
      sums.drain((key, nets) -> order.add((int) key[0]), row -> row[0] % 2);
    }
    assertThat(order).containsExactly(0, 2, 4, 1, 3, 5);
  }
}
