package io.tidewater.operators.source;

import java.io.Serializable;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.kafka.common.TopicPartition;

/** A partition, the next offset to read from it, and the watermark that it has reached. */
record PartitionSplit(
    String topic, String topicId, int epoch, int partition, long offset, long watermark)
    implements SourceSplit, Serializable {

  @Override
  public String splitId() {
    return topic + "-" + partition;
  }

  TopicPartition topicPartition() {
    return new TopicPartition(topic, partition);
  }

  PartitionSplit at(long newOffset, long newWatermark) {
    return new PartitionSplit(topic, topicId, epoch, partition, newOffset, newWatermark);
  }

  /** Of two places in one partition the further, with the higher watermark. */
  PartitionSplit furthest(PartitionSplit other) {
    boolean further = other.epoch != epoch ? other.epoch > epoch : other.offset > offset;
    PartitionSplit winner = further ? other : this;
    return winner.at(winner.offset, Math.max(watermark, other.watermark));
  }
}
