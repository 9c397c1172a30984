package io.tidewater.operators.internal.routing.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.select.EncodedField;
import io.tidewater.operators.internal.routing.FieldMatch;
import io.tidewater.operators.json.JsonEncoding;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class PolledRecordsTest {
  @Test
  void aChangeLogsDecoderSeesWhatMayComeBeforeATombstone() {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (String table : List.of("b", "a", "b", "", "b", "b")) {
      byte[] value = table.isEmpty() ? null : ("{\"t\":\"" + table + "\"}").getBytes(UTF_8);
      records.add(new ConsumerRecord<>("t", 0, records.size(), null, value));
    }

    assertThat(skipped(records, false)).containsExactly(0, 2, 4, 5);
    assertThat(skipped(records, true)).containsExactly(0, 4);
  }

  @Test
  void anOffsetWithoutARecordLeadsToTheNextRecord() {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (long offset : new long[] {3, 4, 7}) {
      records.add(new ConsumerRecord<>("t", 0, offset, null, null));
    }
    var polled = new PolledRecords(records, 2, 9, 0, -1, RecordField::newReader);

    assertThat(IntStream.rangeClosed(2, 9).map(polled::indexOf))
        .containsExactly(0, 0, 1, 2, 2, 2, 3, 3);
  }

  @Test
  void eachRecordIsReadOnceForAllTablesAndNoneAfterTheRegistryFails() {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (String text : List.of("a", "b", "a", "down", "b")) {
      records.add(new ConsumerRecord<>("t", 0, records.size(), null, text.getBytes(UTF_8)));
    }
    List<Long> read = new ArrayList<>();
    RecordField field =
        () ->
            record -> {
              read.add(record.offset());
              String text = new String(record.value(), UTF_8);
              if (text.equals("down")) {
                throw new UnavailableException("The registry is down.", null);
              }
              return text;
            };
    var polled = new PolledRecords(records, 0, records.size(), 0, -1, RecordField::newReader);

    assertThat(polled.mayMatch(List.of(new FieldMatch(field, "a"))).stream())
        .containsExactly(0, 2, 3, 4);
    assertThat(polled.mayMatch(List.of(new FieldMatch(field, "b"))).stream())
        .containsExactly(1, 3, 4);
    assertThat(read).containsExactly(0L, 1L, 2L, 3L);
  }

  private static int[] skipped(List<ConsumerRecord<byte[], byte[]>> records, boolean isChangeLog) {
    var field = new EncodedField(new JsonEncoding(), "json", List.of("t"), isChangeLog);
    var polled = new PolledRecords(records, 0, records.size(), 0, -1, RecordField::newReader);
    BitSet own = polled.mayMatch(List.of(new FieldMatch(field, "a")));
    return IntStream.range(0, records.size()).filter(index -> !own.get(index)).toArray();
  }
}
