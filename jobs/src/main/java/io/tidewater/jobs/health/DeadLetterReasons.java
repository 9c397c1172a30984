package io.tidewater.jobs.health;

import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Why a sample of the newest dead letters could not become rows.
 *
 * @param sampled how many dead letters were read
 * @param commonest at most five reasons, the commonest first
 */
public record DeadLetterReasons(long sampled, List<Reason> commonest) {
  private static final int MAX_REASONS = 5;

  /** A reason without any data of the records, and how many in the sample have it. */
  public record Reason(String text, long count) {}

  /**
   * Reads the end of the dead-letter topic.
   *
   * @throws TopicException if the brokers refuse, or have not answered in time
   */
  public static DeadLetterReasons ask(
      PipelineProgress progress, KafkaAccess kafka, Duration patience) throws InterruptedException {
    try (HealthClients clients = new HealthClients(kafka)) {
      return of(
          clients.ask(
              patience, deadline -> new DeadLetterQuery(progress, clients, deadline).run()));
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
