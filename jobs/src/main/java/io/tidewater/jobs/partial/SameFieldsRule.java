package io.tidewater.jobs.partial;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.UpsertKind;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.jobs.table.columns.RowColumns;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.sinks.SourceRule;
import io.tidewater.sinks.SourceRule.Effect;
import io.tidewater.sinks.SourceRule.Version;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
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

  /** How many records on each side of a version are looked at. */
  private static final int AROUND = 250;

  private static final long MAX_SAMPLE_BYTES = 16 << 20;
  private static final Duration SAMPLE_LASTS = Duration.ofMinutes(5);
  private static final Duration SMALL_SAMPLE_LASTS = Duration.ofSeconds(5);
  private static final int MAX_NAMED = 10;

  /** Reads a sample of a topic, with the records around one of them. */
  interface Neighbours extends Serializable {
    List<KafkaRecord> of(String topic, int partition, long offset) throws IOException;
  }

  private record Sampled(TopicFields fields, long at) {
    boolean isStale() {
      return System.nanoTime() - at
          > (fields.isSmall() ? SMALL_SAMPLE_LASTS : SAMPLE_LASTS).toNanos();
    }
  }

  private final Set<String> topics;
  private final Neighbours neighbours;
  private final FieldSampler sampler;

  /** With a filter, a record that lacks its columns deletes the row instead. */
  private final boolean hasFilter;

  private transient @Nullable Map<String, Sampled> samples;

  SameFieldsRule(Pipeline pipeline, RowColumns rows, TableAccess table, Neighbours neighbours) {
    this.topics = Set.copyOf(pipeline.source().topics());
    this.neighbours = neighbours;
    this.sampler = FieldSampler.of(pipeline, rows, table);
    this.hasFilter = rows.shape().computation().where() != null;
  }

  /** Empty unless it is an upsert of several topics, whose file does not say what is meant. */
  public static Optional<SourceRule> of(Pipeline pipeline, RowColumns rows, TableAccess table) {
    if (!pipeline.target().kind().equals(new UpsertKind(UpsertKind.Updates.UNSTATED))
        || pipeline.source().topics().size() < 2
        || rows.shape().changeLog() != null) {
      return Optional.empty();
    }
    KafkaAccess kafka = pipeline.kafka();
    return Optional.of(
        new SameFieldsRule(
            pipeline,
            rows,
            table,
            (topic, partition, offset) -> read(kafka, topic, partition, offset)));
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
            "The records of %s lack %s, which those of %s have, and one of them would replace the whole row of its key. Set upsert.partial: true, so that a field which a record lacks leaves its column alone. If replacing the row is meant, set upsert.partial: false."
                .formatted(topicOf(higher), named(lost), topicOf(lower)));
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

  /** The records nearest to that offset that are left, and the newest of some other partitions. */
  private static List<KafkaRecord> read(KafkaAccess kafka, String topic, int partition, long offset)
      throws IOException {
    List<KafkaRecord> records = new ArrayList<>();
    long[] bytes = {0};
    TopicReader.read(
        kafka,
        topic,
        (number, held) -> {
          if (number != partition) {
            long wanted = records.size() < 2 * AROUND ? AROUND : 0;
            return new TopicReader.Span(Math.max(held.from(), held.to() - wanted), held.to());
          }
          long from = Math.max(held.from(), Math.min(offset, held.to()) - AROUND);
          return new TopicReader.Span(from, Math.min(held.to(), from + 2 * AROUND));
        },
        record -> {
          if (bytes[0] < MAX_SAMPLE_BYTES) {
            bytes[0] += Math.max(0, record.serializedValueSize());
            records.add(KafkaRecord.of(record, 0, null));
          }
        });
    return records;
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
