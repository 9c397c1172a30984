package io.tidewater.operators.source.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.tidewater.watermarks.WatermarkPolicy;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class SplitFormatTest {
  private static final List<PartitionSplit> SPLITS =
      List.of(
          new PartitionSplit("ab", "x", 1, 2, 1L << 32, 9, -2),
          new PartitionSplit("c", "yz", 0, 7, 5, WatermarkPolicy.NONE, WatermarkPolicy.NONE));

  // Savepoints hold these bytes. Never change them: add a version.
  private static final String FIRST = "00026162000178" + "0000000100000002";
  private static final String FIRST_PLACE =
      "0000000100000000" + "0000000000000009" + "fffffffffffffffe";
  private static final String SECOND = "0001630002797a" + "0000000000000007";
  private static final String SECOND_PLACE = "0000000000000005" + "8000000000000000".repeat(2);
  private static final String VERSION_1 = "00000002" + FIRST + FIRST_PLACE + SECOND + SECOND_PLACE;

  private final SplitFormat.Many many = new SplitFormat.Many();
  private final SplitFormat.One one = new SplitFormat.One();

  @Test
  void writesAndReadsVersion2() throws IOException {
    List<PartitionSplit> splits =
        List.of(SPLITS.get(0).remembering("m").inLeaderEpoch(3), SPLITS.get(1));
    byte[] pinned =
        bytes(
            "00000002"
                + FIRST
                + FIRST_PLACE
                + "00016d00000003"
                + SECOND
                + SECOND_PLACE
                + "0000ffffffff");

    assertThat(many.getVersion()).isEqualTo(2);
    assertThat(many.serialize(splits)).isEqualTo(pinned);
    assertThat(many.deserialize(2, pinned)).isEqualTo(splits);
    assertThat(one.getVersion()).isEqualTo(2);
    assertThat(one.serialize(splits.get(0))).isEqualTo(many.serialize(splits.subList(0, 1)));
  }

  @Test
  void readsTheEnumeratorsStateOfVersion1() throws IOException {
    assertThat(many.deserialize(1, bytes(VERSION_1))).isEqualTo(SPLITS);
    assertThat(many.deserialize(1, many.serialize(List.of()))).isEmpty();
  }

  @Test
  void readsAReadersSplitOfVersion1() throws IOException {
    byte[] pinned = bytes("00000001" + FIRST + FIRST_PLACE);

    assertThat(one.deserialize(1, pinned)).isEqualTo(SPLITS.get(0));
  }

  @Test
  void refusesAnUnknownVersion() {
    assertThatIOException()
        .isThrownBy(() -> one.deserialize(3, bytes(VERSION_1)))
        .withMessageContaining("format version 3");
  }

  @Test
  void refusesLeftoverBytes() {
    assertThatIOException()
        .isThrownBy(() -> many.deserialize(1, bytes(VERSION_1 + "0000")))
        .withMessageContaining("2 bytes left over");
  }

  @Test
  void refusesStateThatIsCutShort() {
    byte[] whole = bytes(VERSION_1);
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatIOException().isThrownBy(() -> many.deserialize(1, cut));
    }
  }

  private static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex);
  }
}
