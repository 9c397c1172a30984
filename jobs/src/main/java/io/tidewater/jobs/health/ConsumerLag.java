package io.tidewater.jobs.health;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.progress.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * Where a table stands in all its topics.
 *
 * @param breaks sentences on topics that do not go on from the table's offsets, other than by
 *     expiry
 */
public record ConsumerLag(List<PartitionLag> partitions, List<String> breaks) {

  /**
   * Asks the brokers, and reads the first unread record of each partition.
   *
   * @throws TopicException if they refuse, or have not answered in time
   */
  public static ConsumerLag ask(
      Pipeline pipeline, Progress live, KafkaAccess kafka, Duration patience)
      throws InterruptedException {
    return ask(List.of(TableOffsets.of(pipeline, live)), kafka, patience).get(0);
  }

  /** The same for each of these tables, in their order, with no more requests than one takes. */
  public static List<ConsumerLag> ask(
      List<TableOffsets> tables, KafkaAccess kafka, Duration patience) throws InterruptedException {
    try (HealthClients brokers = new HealthClients(kafka)) {
      return brokers.lags(tables, patience);
    }
  }

  /** The topics that the brokers have, within the same patience. */
  public static Set<String> topicsOn(KafkaAccess kafka, Duration patience)
      throws InterruptedException {
    try (HealthClients brokers = new HealthClients(kafka)) {
      return brokers.ask(
          patience, deadline -> deadline.await(brokers.admin().listTopics().names()));
    }
  }

  /** A sentence on what a job would miss if it resumed here; empty if Kafka has it all. */
  public Optional<String> loss() {
    return Stream.concat(
            breaks.stream(),
            partitions.stream()
                .filter(each -> each.offsetsLeft() < 0)
                .map(
                    each ->
                        "Kafka no longer has offsets %s to %s of %s, which the table lacks."
                            .formatted(each.next(), each.earliest() - 1, each.partition())))
        .findFirst();
  }

  /** The offsets that are not in the table yet. */
  public long lag() {
    return partitions.stream().mapToLong(PartitionLag::lag).sum();
  }

  /** The age of the oldest record that is next in its partition; zero if there is none. */
  public Duration waited(Instant now) {
    return partitions.stream()
        .flatMap(each -> Stream.ofNullable(each.nextAt()))
        .map(at -> Duration.between(at, now))
        .reduce(Duration.ZERO, BinaryOperator.maxBy(Comparator.naturalOrder()));
  }
}
