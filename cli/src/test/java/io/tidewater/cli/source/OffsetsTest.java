package io.tidewater.cli.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestPipeline;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Where a run begins and ends. */
@Tag("slow")
class OffsetsTest extends SourceCase {

  @Test
  void readsOnlyCommittedRecordsAndLeavesNoLagBehindAMarker() throws Exception {
    createPipeline(1);
    try (var producer = transactionalProducer()) {
      producer.beginTransaction();
      producer.send(record(null, order("aborted", 1))).get();
      producer.abortTransaction();
      producer.beginTransaction();
      producer.send(record(null, order("committed", 1))).get();
      producer.commitTransaction();
    }
    awaitCommittedEnd(4);

    pipeline.catchUp();

    assertThat(orders()).containsExactly("committed:1");
    assertThat(pipeline.count("read")).isEqualTo(1);
    assertThat(offsets()).containsExactly(4L);
    assertThat(groupOffset()).isEqualTo(4);
  }

  @Test
  void neverResumesFromTheConsumerGroup() throws Exception {
    createPipeline(1);
    pipeline.appending().send(0, order("a", 1), order("b", 1));
    moveGroupTo(1);
    pipeline.catchUp();
    pipeline.send(0, order("c", 1));
    moveGroupTo(0);

    pipeline.catchUp("--from-table");

    assertThat(orders()).containsExactlyInAnyOrder("a:1", "b:1", "c:1");
    assertThat(groupOffset()).isEqualTo(3);
  }

  @Test
  void latestCountsOnlyOnceEvenIfTheFirstRunReadNothing() {
    createPipeline(1);
    pipeline.withSource("start", "latest").send(0, order("before", 1));
    pipeline.catchUp();
    assertThat(offsets()).containsExactly(1L);
    pipeline.send(0, order("between", 1));

    pipeline.catchUp("--from-table");

    assertThat(orders()).containsExactly("between:1");
  }

  @Test
  void anInstantGoesByKafkasTimestampsAndCountsOnlyOnce() {
    createPipeline(2);
    pipeline.send(List.of(stamped(0, 1), stamped(0, 2), stamped(0, 3), stamped(1, 0)));
    pipeline.withSource("start", minute(2).toString()).catchUp();
    assertThat(offsets()).containsExactly(3L, 1L);
    pipeline.send(List.of(stamped(1, 4)));

    pipeline.withSource("start", minute(9).toString()).catchUp();

    assertThat(orders()).containsExactlyInAnyOrder("2:1", "3:1", "4:1");
  }

  @Test
  void givenOffsetsCountOnlyOnceAndMustExist() {
    createPipeline(2);
    pipeline.send(0, order("old", 1), order("a", 1));
    pipeline.send(1, order("b", 1));
    for (String wrong : List.of("{0: 3}", "{0: 1, 1: 0, 2: 0}")) {
      assertThat(startAt(wrong).tryToCatchUp("--skip-missing").exits(1).err())
          .contains("source.start gives offset");
    }
    assertThat(startAt("{0: 1}").command("status").exits(0).out()).contains("2 records unread");

    pipeline.catchUp();

    assertThat(orders()).containsExactlyInAnyOrder("a:1", "b:1");
    assertThat(pipeline.command("audit").exits(0).out()).contains("-0: offsets 1 to 1");
    pipeline.send(0, order("c", 1));
    startAt("{0: 99}").catchUp("--from-table");
    assertThat(orders()).containsExactlyInAnyOrder("a:1", "b:1", "c:1");
  }

  private TestPipeline startAt(String offsets) {
    return pipeline.withSource("start", "{offsets: {%s: %s}}".formatted(pipeline.name(), offsets));
  }

  private ProducerRecord<byte[], byte[]> stamped(int partition, int minute) {
    byte[] value = order(Integer.toString(minute), 1).getBytes(UTF_8);
    return new ProducerRecord<>(
        pipeline.name(), partition, minute(minute).toEpochMilli(), null, value);
  }

  private long groupOffset() throws Exception {
    var offsets = admin.listConsumerGroupOffsets(group()).partitionsToOffsetAndMetadata().get();
    assertThat(offsets).containsOnlyKeys(firstPartition());
    return offsets.get(firstPartition()).offset();
  }

  private void moveGroupTo(long offset) throws Exception {
    admin
        .alterConsumerGroupOffsets(group(), Map.of(firstPartition(), new OffsetAndMetadata(offset)))
        .all()
        .get();
  }

  private String group() {
    return "tidewater-" + pipeline.name();
  }
}
