package io.tidewater.jobs.health;

import io.tidewater.jobs.ownership.TableOwner;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.source.internal.Heartbeat;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

/**
 * The newest heartbeat that the live job has left in its consumer group.
 *
 * @param at when the job last completed a checkpoint; null if the group has no heartbeat
 * @param isCatchUp whether that run was started to stop once it had caught up
 */
public record LastHeartbeat(@Nullable Instant at, boolean isCatchUp) {
  static final LastHeartbeat NONE = new LastHeartbeat(null, false);

  /**
   * Asks the brokers.
   *
   * @throws TopicException if they refuse, or have not answered in time
   */
  public static LastHeartbeat ask(Pipeline pipeline, KafkaAccess kafka, Duration patience)
      throws InterruptedException {
    return ask(pipeline, pipeline.source().topics()::contains, kafka, patience);
  }

  /** The same, for a pipeline that reads the topics which pass this test. */
  public static LastHeartbeat ask(
      PipelineSettings pipeline, Predicate<String> reads, KafkaAccess kafka, Duration patience)
      throws InterruptedException {
    // The source lets the user's properties name another group.
    String group =
        kafka
            .consumerProperties()
            .getProperty(ConsumerConfig.GROUP_ID_CONFIG, TableOwner.groupOf(pipeline));
    try (HealthClients clients = new HealthClients(kafka)) {
      return clients
          .ask(
              patience,
              deadline ->
                  deadline.await(
                      clients
                          .admin()
                          .listConsumerGroupOffsets(group)
                          .partitionsToOffsetAndMetadata()))
          .entrySet()
          .stream()
          .filter(entry -> reads.test(entry.getKey().topic()))
          .map(Map.Entry::getValue)
          .flatMap(Stream::ofNullable)
          .flatMap(offset -> Heartbeat.parse(offset.metadata()).stream())
          .max(Comparator.comparing(Heartbeat::at))
          .map(newest -> new LastHeartbeat(newest.at(), newest.isCatchUp()))
          .orElse(NONE);
    }
  }
}
