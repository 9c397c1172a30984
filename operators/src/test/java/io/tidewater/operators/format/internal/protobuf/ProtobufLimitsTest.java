package io.tidewater.operators.format.internal.protobuf;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.numbers.FieldRules;
import io.tidewater.operators.format.internal.numbers.NamePaths;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProtobufLimitsTest {
  private static final FieldRules WITHOUT_UNKNOWN =
      new FieldRules(NumberStore.NONE, NamePaths.NONE, NamePaths.NONE, false);

  @Test
  void fewBytesCannotTakeMuchMemoryOrStack() throws Exception {
    String wide =
        IntStream.range(3, 2000)
            .mapToObj(i -> "int32 f%d = %d;".formatted(i, i))
            .collect(Collectors.joining());
    ProtoRecords records = ProtoRecords.of("repeated M many = 1; M inner = 2;" + wide);

    assertThatThrownBy(() -> records.json(ProtoRecords.hex("0a00".repeat(100_000))))
        .hasMessageContaining("too many values");
    assertThatThrownBy(() -> records.json("inner {".repeat(100) + "}".repeat(100)))
        .hasMessageContaining("deeper than 100 levels");
    assertThatThrownBy(() -> ProtoRecords.of("").json(ProtoRecords.hex("0b".repeat(100_000))))
        .hasMessageContaining("malformed");
    assertThatThrownBy(
            () -> ProtoRecords.of("bytes b = 1;").json(ProtoRecords.hex("0a ffffffff07 00")))
        .hasMessageContaining("ends too early");
  }

  @Test
  void aSchemaThatDoublesWithEveryLevelIsRefused() {
    String levels =
        IntStream.range(0, 40)
            .mapToObj(i -> "message L%d {L%d a = 1; L%2$d b = 2;}".formatted(i, i + 1))
            .collect(Collectors.joining());
    ProtoRecords records = ProtoRecords.of("L0 top = 1; message L40 {}" + levels, WITHOUT_UNKNOWN);

    assertThatThrownBy(() -> records.json("")).hasMessageContaining("limit of 50000 fields");
  }

  @Test
  void aValuePastTheLimitIsNotParsed() {
    byte[] value = new byte[RecordLimits.RECORD_BYTES + 2];
    // Each pair of bytes sets field 1 again.
    Arrays.fill(value, (byte) 8);

    assertThatThrownBy(() -> ProtoRecords.of("int32 n = 1;").payload(value))
        .hasMessageContaining("the limit is 64 MiB");
  }
}
