package io.tidewater.jobs.rollback;

import io.tidewater.jobs.health.ConsumerLag;
import io.tidewater.jobs.health.PartitionLag;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.progress.JobsProgress;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.operators.kafka.TopicReader.Span;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.operators.side.internal.SideConsumer;
import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.progress.Counts;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * The records whose rows a {@link RollbackPlan} removes. Kafka must have them, for jobs to read
 * again.
 */
public final class UndoneRecords {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** A job's progress now, and once it has gone back. */
  private record Undone(Progress before, Progress after) {
    long records() {
      return before.counts().getOrDefault(Counts.READ, 0L)
          - after.counts().getOrDefault(Counts.READ, 0L);
    }

    boolean moves() {
      return !before.topics().equals(after.topics());
    }
  }

  private final Pipeline pipeline;
  private final Undone live;
  private final List<Undone> sideJobs = new ArrayList<>();

  /** For a plan that was made from this progress. */
  public UndoneRecords(PipelineProgress progress, RollbackPlan rewind) {
    this.pipeline = progress.pipeline();
    RollbackPlan.Step own = rewind.steps().get(0);
    RollbackPlan.Step ofRows = rewind.steps().get(rewind.steps().size() - 1);
    // While the events or the changes stay, the other table is worked out from them.
    if (!ofRows.table().equals(pipeline.target().rowsTable().name())) {
      this.live = new Undone(Progress.NONE, Progress.NONE);
      return;
    }
    this.live = new Undone(ofRows.before(), ofRows.after());
    JobsProgress then =
        JobsProgress.of(at(progress.table(), own.to()), at(progress.rowsTable(), ofRows.to()));
    sideJobs.add(new Undone(progress.staged().repair(), then.repair()));
    sideJobs.add(new Undone(progress.staged().replay(), then.replay()));
  }

  /** Whether there are none, so that Kafka need not be asked. */
  public boolean isEmpty() {
    return live.records() <= 0 && sideJobs.stream().noneMatch(Undone::moves);
  }

  /** Sentences on the records that could not be read again; empty if all can. */
  public Optional<String> lossIn(KafkaAccess kafka) throws IOException, InterruptedException {
    try (Topics topics = new Topics(kafka)) {
      Optional<String> loss = live.records() > 0 ? inSource(kafka, topics) : Optional.empty();
      for (Undone job : sideJobs) {
        if (loss.isEmpty() && job.moves()) {
          loss = inSideTopics(job, kafka, topics);
        }
      }
      return loss;
    }
  }

  private Optional<String> inSource(KafkaAccess kafka, Topics topics)
      throws IOException, InterruptedException {
    List<String> breaks = ConsumerLag.ask(pipeline, live.before, kafka, PATIENCE).breaks();
    if (!breaks.isEmpty()) {
      return Optional.of(breaks.get(0));
    }
    ConsumerLag resumed = ConsumerLag.ask(pipeline, live.after, kafka, PATIENCE);
    Map<String, Long> starts = new HashMap<>();
    for (PartitionLag partition : resumed.partitions()) {
      starts.put(partition.partition(), partition.next());
    }
    if (resumed.loss().isEmpty()
        && live.before.topics().keySet().stream().allMatch(name -> isWhole(name, starts, topics))) {
      return Optional.empty();
    }
    long found = count(kafka, starts);
    return found >= live.records()
        ? Optional.empty()
        : Optional.of(
            String.format(
                Locale.ROOT,
                "The next run would find only %,d of the %,d records that are undone. %s",
                found,
                live.records(),
                resumed.loss().orElseGet(this::otherCause)));
  }

  /** Whether the offsets alone show that the topic has all that the job read. */
  private boolean isWhole(String topic, Map<String, Long> starts, Topics topics) {
    TopicPosition before = live.before.topics().get(topic);
    TopicPosition after = live.after.topics().get(topic);
    if (before == null || before.equals(after)) {
      return true;
    }
    Map<Integer, Long> known = after == null ? Map.of() : after.offsets();
    String cleanup = topics.settings(topic).get(TopicConfig.CLEANUP_POLICY_CONFIG);
    return pipeline.source().topics().contains(topic)
        && TopicConfig.CLEANUP_POLICY_DELETE.equals(cleanup)
        && before.epoch() == (after == null ? 0 : after.epoch())
        && before.offsets().keySet().stream()
            .allMatch(
                number ->
                    known.containsKey(number)
                        || starts.getOrDefault(topic + "-" + number, -1L) == 0);
  }

  private long count(KafkaAccess kafka, Map<String, Long> starts) throws IOException {
    AtomicLong found = new AtomicLong();
    for (String topic : pipeline.source().topics()) {
      TopicPosition reached = live.before.topics().get(topic);
      if (reached != null) {
        TopicReader.read(
            kafka,
            topic,
            (number, held) ->
                new Span(
                    Math.max(held.from(), starts.getOrDefault(topic + "-" + number, 0L)),
                    Math.min(held.to(), reached.offsets().getOrDefault(number, 0L))),
            record -> found.incrementAndGet());
      }
    }
    return found.get();
  }

  private String otherCause() {
    return live.after.topics().isEmpty()
            && pipeline.source().start().kind() != Pipeline.Start.Kind.EARLIEST
        ? "It would begin at source.start: set that to an instant or to offsets from before them."
        : "The others have expired or been compacted away, or are in a topic that the file no longer names.";
  }

  private static Optional<String> inSideTopics(Undone job, KafkaAccess kafka, Topics topics)
      throws IOException {
    List<String> losses = new ArrayList<>();
    for (Map.Entry<String, TopicPosition> entry : job.before.topics().entrySet()) {
      String topic = entry.getKey();
      TopicPosition before = entry.getValue();
      TopicPosition after = job.after.topics().get(topic);
      if (before.equals(after)) {
        continue;
      }
      if (topics.partitions(topic) == 0 || !TopicIds.continues(before.id(), topics.id(topic))) {
        return Optional.of("Topic %s, whose records are undone, was deleted.".formatted(topic));
      }
      Map<Integer, Long> kept =
          after == null || after.epoch() != before.epoch() ? Map.of() : after.offsets();
      SideConsumer.read(
          kafka,
          topic,
          (number, held) -> {
            long from = kept.getOrDefault(number, 0L);
            long to = Math.min(held.from(), before.offsets().getOrDefault(number, 0L));
            if (from < to) {
              losses.add(
                  "Kafka no longer has offsets %d to %d of %s-%d, which are undone."
                      .formatted(from, to - 1, topic, number));
            }
            return new Span(held.to(), held.to());
          },
          record -> {});
    }
    return losses.stream().findFirst();
  }

  private static @Nullable Table at(@Nullable Table table, @Nullable Snapshot snapshot) {
    return table == null || snapshot == null ? null : TableScans.asOf(table, snapshot.snapshotId());
  }
}
