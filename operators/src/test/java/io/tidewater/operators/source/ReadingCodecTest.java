package io.tidewater.operators.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.watermarks.TimeSummary;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class ReadingCodecTest {
  private final ReadingCodec codec =
      new ReadingCodec(
          new RowDataSerializer(RowType.of(VarCharType.STRING_TYPE, new BigIntType())));

  @Test
  void aRowKeepsItsKindAndItsNulls() throws IOException {
    var delete = GenericRowData.ofKind(RowKind.DELETE, StringData.fromString("🌊"), null);

    var source =
        new KafkaRecord(
            "orders", 2, 7, 3, 99, new byte[] {1}, null, PartitionMemory.outOfTurn("m"));
    var decoded = new Decoded.Row(delete, -5, Decoded.DECLARED_SCHEMA, List.of(1), true);
    var sent = new Reading.Row(decoded, source, Lateness.PARTLY_LATE, 8);
    var copy = (Reading.Row) roundTrip(sent);
    RowData row = copy.row();

    assertThat(copy).usingRecursiveComparison().ignoringFields("decoded.row").isEqualTo(sent);

    assertThat(row.getRowKind()).isEqualTo(RowKind.DELETE);
    assertThat(row.getString(0)).hasToString("🌊");
    assertThat(row.isNullAt(1)).isTrue();
  }

  @Test
  void severalRowsKeepTheirOrderAndTheirRecord() throws IOException {
    var source =
        new KafkaRecord(
            "orders", 2, 7, 3, 99, null, new byte[] {1}, PartitionMemory.outOfTurn("m"));
    var first = new Decoded.Row(GenericRowData.ofKind(RowKind.DELETE, null, 1L), 9);
    var second = new Decoded.Row(GenericRowData.of(null, 2L), 5);

    Reading copy = roundTrip(new Reading.Rows(List.of(first, second), source, Lateness.LATE, 8));

    assertThat(copy.rows()).map(row -> row.row().getLong(1)).containsExactly(1L, 2L);
    assertThat(copy.rows()).map(Reading.Row::eventTime).containsExactly(9L, 5L);
    assertThat(copy.rows().get(0).row().getRowKind()).isEqualTo(RowKind.DELETE);
    assertThat(copy.rows().get(1))
        .usingRecursiveComparison()
        .ignoringFields("decoded")
        .isEqualTo(new Reading.Row(second, source, Lateness.LATE, 8));
  }

  @Test
  void aDeadLetterKeepsItsBytes() throws IOException {
    var source =
        new KafkaRecord(
            "orders", 2, 1L << 40, 3, 99, null, new byte[] {-1, 0}, PartitionMemory.outOfTurn(""));
    var letter = new Reading.Dead(new SideRecord(source, "why ".repeat(20_000)));

    assertThat(roundTrip(letter)).usingRecursiveComparison().isEqualTo(letter);
  }

  @Test
  void aReportKeepsEveryField() throws IOException {
    Map<String, TopicOffsets> starts =
        Map.of(
            "a", new TopicOffsets("id-a", 1, Map.of(0, 2L, 1, 1L << 40)),
            "b", new TopicOffsets("id-b", 0, Map.of(0, 0L)));
    var first = new Reading.Report(starts, "a", 1, 2, 3, 40, "memory");
    var later = new Reading.Report(Map.of(), "b", 0, 0, 0, 0);

    assertThat(roundTrip(first)).isEqualTo(first);
    assertThat(roundTrip(later)).isEqualTo(later);
  }

  @Test
  void theOtherKindsKeepEveryField() throws IOException {
    for (Reading reading :
        List.of(
            new Reading.Ignored("too-old"),
            new Reading.Time(new TimeSummary(null, List.of("a-0", "a-2"), "5,0:1")),
            new Reading.Time(new TimeSummary("a-1", List.of(), "")),
            new Reading.SideEnds("a.dead", "id", Map.of(3, 4L)))) {
      assertThat(roundTrip(reading)).isEqualTo(reading);
    }
  }

  @Test
  void refusesAnUnknownKind() {
    assertThatIOException()
        .isThrownBy(() -> codec.read(new DataInputDeserializer(new byte[] {9})))
        .withMessageContaining("kind of reading: 9");
  }

  private Reading roundTrip(Reading reading) throws IOException {
    var out = new DataOutputSerializer(64);
    codec.write(reading, out);
    var in = new DataInputDeserializer(out.getCopyOfBuffer());
    Reading copy = codec.duplicate().read(in);
    assertThat(in.available()).as("bytes left over").isZero();
    return copy;
  }
}
