package io.tidewater.operators.internal.routing.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.format.internal.select.EncodedField;
import io.tidewater.operators.internal.routing.FieldMatch;
import io.tidewater.operators.json.JsonEncoding;
import java.util.ArrayList;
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

  private static int[] skipped(List<ConsumerRecord<byte[], byte[]>> records, boolean isChangeLog) {
    var field = new EncodedField(new JsonEncoding(), "json", List.of("t"), isChangeLog);
    var polled = new PolledRecords(records, 0, records.size(), 0, -1, RecordField::newReader);
    return IntStream.range(0, records.size())
        .filter(polled.mismatches(new FieldMatch(field, "a")))
        .toArray();
  }
}
