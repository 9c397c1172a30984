package io.tidewater.jobs.health;

import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Why a sample of the newest dead letters could not become rows.
 *
 * @param sampled how many dead letters were read
 * @param commonest at most five reasons, the commonest first
 */
public record DeadLetterReasons(long sampled, List<Reason> commonest) {
  private static final int MAX_REASONS = 5;
  private static final int MAX_RECORDS_OF_MANY = 20_000;

  /** A reason without any data of the records, and how many in the sample have it. */
  public record Reason(String text, long count) {}

  /**
   * The dead letters of a pipeline with many tables.
   *
   * @param tables in the order in which they were asked for
   * @param unrouted how many of those that were read belong to no table
   * @param isWhole whether all of the topic was read
   */
  public record OfTables(List<DeadLetterReasons> tables, long unrouted, boolean isWhole) {}

  /**
   * Reads the end of the dead-letter topic.
   *
   * @throws TopicException if the brokers refuse, or have not answered in time
   */
  public static DeadLetterReasons ask(
      PipelineProgress progress, KafkaAccess kafka, Duration patience) throws InterruptedException {
    DeadLetterSample sample = DeadLetterSample.ofTable(progress);
    fill(
        List.of(sample),
        progress.pipeline().deadLetterTopic(),
        DeadLetterSample.MAX_REASONS,
        kafka,
        patience);
    return sample.reasons();
  }

  /** The same for many tables, in one pass over their topic. */
  public static OfTables ask(
      PipelineSettings pipeline,
      List<PipelineProgress> tables,
      KafkaAccess kafka,
      Duration patience)
      throws InterruptedException {
    List<DeadLetterSample> own = tables.stream().map(DeadLetterSample::ofTable).toList();
    DeadLetterSample unrouted = DeadLetterSample.ofUnrouted(pipeline.name());
    boolean isWhole =
        fill(
            Stream.concat(own.stream(), Stream.of(unrouted)).toList(),
            pipeline.deadLetterTopic(),
            MAX_RECORDS_OF_MANY,
            kafka,
            patience);
    return new OfTables(
        own.stream().map(DeadLetterSample::reasons).toList(), unrouted.size(), isWhole);
  }

  private static boolean fill(
      List<DeadLetterSample> samples,
      String topic,
      int maxRecords,
      KafkaAccess kafka,
      Duration patience)
      throws InterruptedException {
    try (HealthClients clients = new HealthClients(kafka)) {
      return clients.ask(
          patience,
          deadline -> new DeadLetterQuery(samples, maxRecords, clients, deadline).run(topic));
    }
  }

  static DeadLetterReasons of(Map<String, Long> counts) {
    return new DeadLetterReasons(
        counts.values().stream().mapToLong(Long::longValue).sum(),
        counts.entrySet().stream()
            .map(entry -> new Reason(entry.getKey(), entry.getValue()))
            .sorted(Comparator.comparingLong(Reason::count).reversed().thenComparing(Reason::text))
            .limit(MAX_REASONS)
            .toList());
  }
}
