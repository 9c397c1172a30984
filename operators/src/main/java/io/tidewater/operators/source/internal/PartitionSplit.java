package io.tidewater.operators.source.internal;

import static io.tidewater.operators.kafka.LogTruncations.NO_LEADER_EPOCH;

import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.watermarks.WatermarkPolicy;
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
 * @param leaderEpoch that of the last record fetched, by which a truncation of the log shows
 */
public record PartitionSplit(
    String topic,
    String topicId,
    int epoch,
    int partition,
    long offset,
    long highest,
    long watermark,
    String memory,
    int leaderEpoch)
    implements SourceSplit, Serializable {

  public PartitionSplit(
      String topic,
      String topicId,
      int epoch,
      int partition,
      long offset,
      long highest,
      long watermark) {
    this(topic, topicId, epoch, partition, offset, highest, watermark, "", NO_LEADER_EPOCH);
  }

  @Override
  public String splitId() {
    return topic + "-" + partition;
  }

  public TopicPartition topicPartition() {
    return new TopicPartition(topic, partition);
  }

  PartitionSplit at(long newOffset, long newHighest, long newWatermark) {
    return new PartitionSplit(
        topic, topicId, epoch, partition, newOffset, newHighest, newWatermark, memory, leaderEpoch);
  }

  PartitionSplit remembering(String newMemory) {
    return new PartitionSplit(
        topic, topicId, epoch, partition, offset, highest, watermark, newMemory, leaderEpoch);
  }

  public PartitionSplit inLeaderEpoch(int newLeaderEpoch) {
    return new PartitionSplit(
        topic, topicId, epoch, partition, offset, highest, watermark, memory, newLeaderEpoch);
  }

  /** The same, with the id that its topic has gained if it had none. */
  public PartitionSplit identifiedBy(String id) {
    return topicId.equals(TopicIds.NONE)
        ? new PartitionSplit(
            topic, id, epoch, partition, offset, highest, watermark, memory, leaderEpoch)
        : this;
  }

  /** Of two places in one partition the further, with the later times. */
  public PartitionSplit furthest(PartitionSplit other) {
    boolean further = other.epoch != epoch ? other.epoch > epoch : other.offset > offset;
    PartitionSplit winner = further ? other : this;
    if (other.epoch == epoch) {
      winner =
          winner
              .identifiedBy(topicId)
              .identifiedBy(other.topicId)
              .inLeaderEpoch(Math.max(leaderEpoch, other.leaderEpoch));
    }
    return winner.at(
        winner.offset, Math.max(highest, other.highest), Math.max(watermark, other.watermark));
  }

  /** A partition that the topic has gained, which is read from its first record. */
  public static PartitionSplit added(String topic, String topicId, int epoch, int partition) {
    return new PartitionSplit(
        topic, topicId, epoch, partition, 0, WatermarkPolicy.NONE, WatermarkPolicy.NONE);
  }
}
