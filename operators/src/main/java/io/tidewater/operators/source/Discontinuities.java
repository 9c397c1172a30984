package io.tidewater.operators.source;

import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * The error messages for a topic that does not continue where the job left it: its offsets have
 * expired, its log was truncated, it was recreated, or its keys may have moved.
 */
@Internal
public final class Discontinuities {
  private static final int MAX_LISTED = 20;

  private Discontinuities() {}

  public static String expired(String topic, int partition, long next, long earliest) {
    return "Kafka no longer has offsets %d to %d of %s-%d, which the job has not read."
        .formatted(next, earliest - 1, topic, partition);
  }

  public static String beyondEnd(String topic, int partition, long next) {
    return "The job is at offset %d of %s-%d, which is past its end: the topic was deleted and recreated, or the broker lost records. In the second case, the job can continue only from the end, without the records that were written since."
        .formatted(next, topic, partition);
  }

  /** Takes the place up to which the log is as it was read, if that is known. */
  public static String truncated(
      TopicPartition partition, long next, Optional<OffsetAndMetadata> intactTo) {
    return intactTo
        .map(
            place ->
                "The log of %s was truncated, as by an unclean leader election: Kafka lost offsets %d to %d after the job had read them, and gives them to other records. The job can continue from offset %2$d, and the table keeps what it got from the lost records."
                    .formatted(partition, place.offset(), next - 1))
        .orElse(
            "The log of %s is not the one that the job read up to offset %d: it was truncated or restored from a backup, and Kafka cannot tell where the two diverge. The job can continue only by reading the partition again from its oldest record."
                .formatted(partition, next));
  }

  static List<String> truncated(LogTruncationException found) {
    return found.offsetOutOfRangePartitions().entrySet().stream()
        .map(
            read ->
                truncated(
                    read.getKey(),
                    read.getValue(),
                    Optional.ofNullable(found.divergentOffsets().get(read.getKey()))))
        .toList();
  }

  static String recreated(String topic) {
    return "Topic %s was deleted and recreated, or this is another cluster. Whatever the job had not read of the old topic is missing."
        .formatted(topic);
  }

  static String morePartitions(String topic, int before, int now) {
    return "Topic %s went from %d to %d partitions. Keys may have moved, and their versions are ordered by offset alone."
        .formatted(topic, before, now);
  }

  static String newTopic(String topic) {
    return "Topic %s is new to this job. Keys may have moved, and their versions are ordered by offset alone."
        .formatted(topic);
  }

  public static SourceStoppedException absent(String topic) {
    return new SourceStoppedException("Topic " + topic + " does not exist, or was deleted.");
  }

  static SourceStoppedException noSuchStart(String topic, int partition, long offset) {
    return new SourceStoppedException(
        "source.start gives offset %d of %s-%d, which has not reached that offset or does not exist. Are these the offsets of another topic or cluster?"
            .formatted(offset, topic, partition));
  }

  public static SourceStoppedException stop(List<String> breaks) {
    String listed = String.join("\n", breaks.subList(0, Math.min(MAX_LISTED, breaks.size())));
    String more =
        breaks.size() > MAX_LISTED ? "\n(And " + (breaks.size() - MAX_LISTED) + " more.)" : "";
    return new SourceStoppedException(
        listed
            + more
            + "\nTo accept this and continue with what Kafka has, run with --skip-missing.");
  }
}
