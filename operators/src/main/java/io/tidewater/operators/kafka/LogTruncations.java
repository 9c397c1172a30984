package io.tidewater.operators.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds the partitions that have lost records which were read. Offsets cannot show that once the
 * log has grown again, but the leader epoch that the records were written in can.
 */
public final class LogTruncations {
  /** The leader epoch of a place at which no record has told it. */
  public static final int NO_LEADER_EPOCH = -1;

  private LogTruncations() {}

  /** The next offset to read, with the leader epoch of what was read before it. */
  public static OffsetAndMetadata place(long offset, int leaderEpoch) {
    return new OffsetAndMetadata(
        offset, leaderEpoch == NO_LEADER_EPOCH ? Optional.empty() : Optional.of(leaderEpoch), "");
  }

  /**
   * Those of the places that are not in today's logs, each with the place up to which its log is as
   * it was read, if the brokers know. Without a leader epoch a place is taken on trust.
   */
  public static Map<TopicPartition, Optional<OffsetAndMetadata>> find(
      KafkaAccess kafka,
      Admin admin,
      Map<TopicPartition, OffsetAndMetadata> places,
      Duration timeout)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    places.forEach(
        (partition, place) ->
            place.leaderEpoch().ifPresent(unused -> request.put(partition, OffsetSpec.latest())));
    Map<TopicPartition, Optional<OffsetAndMetadata>> found = new HashMap<>();
    Map<TopicPartition, OffsetAndMetadata> ofEarlierLeaders = new HashMap<>();
    admin
        .listOffsets(request, new ListOffsetsOptions().timeoutMs((int) timeout.toMillis()))
        .all()
        .get()
        .forEach(
            (partition, end) -> {
              OffsetAndMetadata place = Objects.requireNonNull(places.get(partition));
              int then = place.leaderEpoch().orElseThrow();
              int now = end.leaderEpoch().orElse(then);
              if (now > then) {
                ofEarlierLeaders.put(partition, place);
              } else if (now < then) {
                // The brokers have forgotten that leader, as after a restore from a backup.
                found.put(partition, Optional.empty());
              }
            });
    if (!ofEarlierLeaders.isEmpty()) {
      found.putAll(askLeaders(kafka, ofEarlierLeaders, timeout));
    }
    return found;
  }

  /** Only a consumer can ask where a leader epoch ends, which it does when it is given a place. */
  private static Map<TopicPartition, Optional<OffsetAndMetadata>> askLeaders(
      KafkaAccess kafka, Map<TopicPartition, OffsetAndMetadata> places, Duration timeout) {
    Properties properties = kafka.consumerProperties();
    properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
    Map<TopicPartition, Optional<OffsetAndMetadata>> found = new HashMap<>();
    try (var consumer = new KafkaConsumer<byte[], byte[]>(properties)) {
      consumer.assign(places.keySet());
      places.forEach((partition, place) -> consumer.seek(partition, place.offset()));
      // It takes a place on trust until it knows the leader, which this makes it look up.
      consumer.endOffsets(places.keySet(), timeout);
      // One at a time, since it keeps only one of several errors.
      places.forEach(
          (partition, place) -> {
            try {
              consumer.seek(partition, place);
              consumer.position(partition, timeout);
            } catch (LogTruncationException e) {
              found.put(partition, Optional.ofNullable(e.divergentOffsets().get(partition)));
              consumer.seek(partition, place.offset());
            }
          });
    }
    return found;
  }
}
