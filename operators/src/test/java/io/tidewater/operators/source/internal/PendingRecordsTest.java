package io.tidewater.operators.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.kafka.KafkaAccess;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PendingRecordsTest {
  private final List<PartitionState> partitions = new ArrayList<>();
  private long now;
  private final PendingRecords pending =
      new PendingRecords(KafkaAccess.withoutBrokers(), partitions, () -> now);

  @Test
  void isUnknownUntilEveryPartitionHasAnEndAndAgainWhenOneGoesStale() {
    assertThat(pending.count(-1).doubleValue()).isNaN();
    assertThat(pending.count(1).doubleValue()).isNaN();
    assertThat(pending.count(0)).isEqualTo(0L);

    PartitionState partition = add(Long.MAX_VALUE);
    assertThat(pending.count(1).doubleValue()).isNaN();

    pending.noteEnd(partition.start.topicPartition(), 25, now);
    assertThat(pending.count(1)).isEqualTo(15L);
    partition.end = 30;
    assertThat(pending.count(1)).isEqualTo(20L);

    now += PendingRecords.STALE_AFTER.toNanos() + 1;
    assertThat(pending.count(1).doubleValue()).isNaN();
  }

  @Test
  void aPartitionWithALimitNeedsNoBroker() {
    add(14);
    pending.connect();
    assertThat(pending.count(1)).isEqualTo(4L);
  }

  private PartitionState add(long limit) {
    var partition = new PartitionState(new PartitionSplit("orders", "id", 0, 0, 10, 0, 0), limit);
    partitions.add(partition);
    return partition;
  }
}
