package io.tidewater.streams.internal.fields;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.internal.sample.NearbyRecords;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.sinks.SourceRule;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Stops a whole-row upsert before one topic's record replaces the row of another topic that has
 * other fields. Topics that share no key never meet here. When two do, it compares the records that
 * Kafka has around the two versions, so it needs no state, and every job comes to the same verdict.
 */
public final class SameFieldsRule implements SourceRule {
  private static final long serialVersionUID = 1L;

  private static final Duration SAMPLE_LASTS = Duration.ofMinutes(5);
  private static final Duration SMALL_SAMPLE_LASTS = Duration.ofSeconds(5);
  private static final int MAX_NAMED = 10;

  /** Reads a sample of a topic, with the records around one of them. */
  public interface Neighbours extends Serializable {
    List<KafkaRecord> of(String topic, int partition, long offset) throws IOException;

    static Neighbours in(KafkaAccess kafka) {
      return (topic, partition, offset) -> NearbyRecords.read(kafka, topic, partition, offset);
    }
  }

  /** Decodes a topic's records as partial updates, to see which columns they have. */
  public interface Sampler extends Serializable {
    /** Deletes, dead letters and ignored records say nothing. */
    TopicFields fieldsOf(List<KafkaRecord> records);
  }

  private record Sampled(TopicFields fields, long at) {
    boolean isStale() {
      return System.nanoTime() - at
          > (fields.isSmall() ? SMALL_SAMPLE_LASTS : SAMPLE_LASTS).toNanos();
    }
  }

  private final Set<String> topics;
  private final Neighbours neighbours;
  private final Sampler sampler;
  private final String remedy;

  /** With a filter, a record that lacks its columns deletes the row instead. */
  private final boolean hasFilter;

  private transient @Nullable Map<String, Sampled> samples;

  /** The remedy is the sentences that end an objection. */
  public SameFieldsRule(
      List<String> topics,
      Neighbours neighbours,
      Sampler sampler,
      boolean hasFilter,
      String remedy) {
    this.topics = Set.copyOf(topics);
    this.neighbours = neighbours;
    this.sampler = sampler;
    this.hasFilter = hasFilter;
    this.remedy = remedy;
  }

  @Override
  public List<String> columns() {
    return List.of();
  }

  @Override
  public List<String> sourceNames() {
    return List.of(SystemColumns.TOPIC.name());
  }

  @Override
  public Optional<String> objection(Version lower, Version higher) {
    if (lower.effect() != Effect.ROW
        || (higher.effect() != Effect.ROW && !hasFilter)
        || !topics.contains(topicOf(lower))
        || !topics.contains(topicOf(higher))) {
      return Optional.empty();
    }
    List<String> lost = fieldsAround(lower).lackingIn(fieldsAround(higher));
    return lost.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "The records of %s lack %s, which those of %s have, and one of them would replace the whole row of its key. %s"
                .formatted(topicOf(higher), named(lost), topicOf(lower), remedy));
  }

  private synchronized TopicFields fieldsAround(Version version) {
    samples = samples == null ? new HashMap<>() : samples;
    Sampled known = samples.get(topicOf(version));
    if (known == null || known.isStale()) {
      long partition =
          Objects.requireNonNullElse(version.number(SystemColumns.PARTITION.name()), 0L);
      long offset = Objects.requireNonNullElse(version.number(SystemColumns.OFFSET.name()), 0L);
      try {
        known =
            new Sampled(
                sampler.fieldsOf(neighbours.of(topicOf(version), (int) partition, offset)),
                System.nanoTime());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      samples.put(topicOf(version), known);
    }
    return known.fields;
  }

  private static String topicOf(Version version) {
    return version.text(SystemColumns.TOPIC.name());
  }

  private static String named(List<String> columns) {
    return columns.stream().limit(MAX_NAMED).collect(Collectors.joining(", "))
        + (columns.size() > MAX_NAMED
            ? " and %d more columns".formatted(columns.size() - MAX_NAMED)
            : "");
  }
}
