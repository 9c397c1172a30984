package io.tidewater.operators.format.internal.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.format.internal.envelope.RecordContent.Write;
import io.tidewater.operators.format.internal.values.JsonPayload;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class PartitionOrderTest {
  private final DebeziumEnvelope reader =
      Changes.reader(ChangeLog.UNAVAILABLE_VALUE, Instant.ofEpochMilli(5000));

  private String topic = "orders";
  private int partition;
  private long committedAt = 1000;

  @Test
  void theFirstTransactionAfterASnapshotBeatsItAndLosesToTheNext() throws Exception {
    assertThat(
            List.of(
                position("r", null, 100),
                position("u", null, 9),
                position("u", null, 90),
                position("u", null, 105),
                position("u", 110, 95)))
        .containsExactly(
            "a0.c100..0", "a0.c100.a9.1", "a0.c100.b90.1", "a0.c105.c105.1", "a0.c110.b95.1")
        .isSorted();
  }

  @Test
  void soItDoesAfterANewSnapshot() throws Exception {
    assertThat(
            List.of(
                position("r", null, 100),
                position("u", 110, 120),
                position("r", null, 200),
                position("u", null, 190)))
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void oldChangesStayBelowANewSnapshot() throws Exception {
    position("r", null, 100);
    position("u", null, 90);
    String snapshot = position("r", null, 200);
    assertThat(position("u", null, 90)).isLessThan(snapshot);
    assertThat(position("u", 110, 120)).isLessThan(snapshot);
  }

  @Test
  void changesThatABlockingSnapshotOvertookStayBelowIt() throws Exception {
    String snapshot = position("r", 110, 200);
    assertThat(List.of(position("u", 110, 120), position("u", 130, 140), snapshot)).isSorted();
  }

  @Test
  void aSnapshotSaysNothingOfOtherPartitionsOrLogs() throws Exception {
    position("r", null, 100);
    partition = 1;
    assertThat(position("u", null, 90)).isEqualTo("a0.b90.b90.1");

    position("r", null, 100);
    topic = "other";
    assertThat(position("u", null, 91)).isEqualTo("a0.b91.b91.1");

    committedAt = 5000;
    position("r", null, 100);
    committedAt = 4999;
    assertThat(position("u", null, 92)).isEqualTo("a0.b92.b92.1");
  }

  private String position(String op, @Nullable Integer previousCommit, int lsn) throws Exception {
    String envelope =
        "{'op':'%s','after':{},'source':{'ts_ms':%d,'lsn':%d,'sequence':'[%s,%d]'}}"
            .formatted(op, committedAt, lsn, previousCommit, lsn);
    var write =
        (Write)
            reader.read(
                JsonPayload.of(Changes.bytes(envelope)),
                new KafkaRecord(topic, partition, 0, 0, 0, null, null));
    return write.origin().position();
  }
}
