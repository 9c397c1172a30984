package io.tidewater.jobs.health;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class NextRecordsTest {
  private static final TopicPartition PARTITION = new TopicPartition("t", 0);

  @Test
  void tablesAtDifferentOffsetsEachGetTheTimeOfTheirOwnNextRecord() {
    var consumer = new MockConsumer<byte[], byte[]>("earliest");
    consumer.schedulePollTask(
        () -> List.of(1L, 2L, 4L).forEach(offset -> consumer.addRecord(recordAt(offset))));
    consumer.schedulePollTask(
        () -> {
          assertThat(consumer.position(PARTITION)).as("it skips what no table needs").isEqualTo(90);
          consumer.addRecord(recordAt(90));
        });
    List<PartitionLag> lags =
        Stream.of(1L, 3L, 90L, 100L)
            .map(
                next ->
                    new PartitionLag(
                        "t-0", next, 0, 100, null, new PartitionLag.Retention(null, false)))
            .toList();
    var records = new NextRecords(consumer, new Deadline(Duration.ofSeconds(10)));

    lags.forEach(lag -> records.want(PARTITION, lag));
    records.read();

    assertThat(lags)
        .map(lag -> records.complete(PARTITION, lag).nextAt())
        .containsExactly(
            Instant.ofEpochMilli(1), Instant.ofEpochMilli(4), Instant.ofEpochMilli(90), null);
  }

  private static ConsumerRecord<byte[], byte[]> recordAt(long offset) {
    return new ConsumerRecord<>(
        "t",
        0,
        offset,
        offset,
        TimestampType.CREATE_TIME,
        0,
        0,
        new byte[0],
        new byte[0],
        new RecordHeaders(),
        Optional.empty());
  }
}
