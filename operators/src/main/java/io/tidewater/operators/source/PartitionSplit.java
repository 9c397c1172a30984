package io.tidewater.operators.source;

import java.io.Serializable;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.kafka.common.TopicPartition;

/**
 * A partition, and how far it has been read.
 *
 * @param offset the next to read
 * @param highest its highest event time
 * @param watermark the last that its reader emitted
 * @param memory what the decoder knew of the records before the offset
 */
record PartitionSplit(
    String topic,
    String topicId,
    int epoch,
    int partition,
    long offset,
    long highest,
    long watermark,
    String memory)
    implements SourceSplit, Serializable {

  PartitionSplit(
      String topic,
      String topicId,
      int epoch,
      int partition,
      long offset,
      long highest,
      long watermark) {
    this(topic, topicId, epoch, partition, offset, highest, watermark, "");
  }

  @Override
  public String splitId() {
    return topic + "-" + partition;
  }

  TopicPartition topicPartition() {
    return new TopicPartition(topic, partition);
  }

  PartitionSplit at(long newOffset, long newHighest, long newWatermark) {
    return new PartitionSplit(
        topic, topicId, epoch, partition, newOffset, newHighest, newWatermark, memory);
  }

  PartitionSplit remembering(String newMemory) {
    return new PartitionSplit(
        topic, topicId, epoch, partition, offset, highest, watermark, newMemory);
  }

  /** Of two places in one partition the further, with the later times. */
  PartitionSplit furthest(PartitionSplit other) {
    boolean further = other.epoch != epoch ? other.epoch > epoch : other.offset > offset;
    PartitionSplit winner = further ? other : this;
    return winner.at(
        winner.offset, Math.max(highest, other.highest), Math.max(watermark, other.watermark));
  }
}
