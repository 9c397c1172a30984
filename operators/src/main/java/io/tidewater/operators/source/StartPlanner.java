package io.tidewater.operators.source;

import static io.tidewater.operators.kafka.LogTruncations.NO_LEADER_EPOCH;
import static io.tidewater.watermarks.WatermarkPolicy.NONE;

import io.tidewater.operators.kafka.LogTruncations;
import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.operators.source.SourceSettings.Continuity;
import io.tidewater.operators.source.TopicMetadata.Bounds;
import io.tidewater.operators.source.internal.PartitionSplit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Works out where each partition is read from, given Flink's state, the output and the brokers. */
@Internal
public final class StartPlanner {
  /** Asks the brokers, as {@link LogTruncations#find} does. */
  public interface LogCheck {
    Map<TopicPartition, Optional<OffsetAndMetadata>> truncationsAmong(
        Map<TopicPartition, OffsetAndMetadata> places)
        throws ExecutionException, InterruptedException;
  }

  private final Continuity continuity;
  private final Map<String, Map<Integer, PartitionSplit>> known = new HashMap<>();
  private final List<String> breaks = new ArrayList<>();
  private Map<TopicPartition, Optional<OffsetAndMetadata>> truncations = Map.of();
  private int nextEpoch;
  private long watermark = NONE;

  private StartPlanner(Continuity continuity) {
    this.continuity = continuity;
  }

  /**
   * Plans every partition of the topics.
   *
   * @throws SourceStoppedException if they do not go on where the job left them, unless it skips
   */
  public static List<PartitionSplit> plan(
      Continuity continuity,
      Collection<PartitionSplit> restored,
      ResumePoint output,
      Map<String, TopicMetadata> topics,
      LogCheck logs)
      throws ExecutionException, InterruptedException {
    StartPlanner planner = new StartPlanner(continuity);
    planner.watermark = output.watermark();
    restored.forEach(planner::learn);
    output.topics().forEach((name, topic) -> planner.learnFromOutput(name, topic, output));
    planner.truncations = logs.truncationsAmong(planner.placesIn(topics));
    List<PartitionSplit> splits = new ArrayList<>();
    new TreeMap<>(topics).forEach((name, facts) -> splits.addAll(planner.planTopic(name, facts)));
    if (!planner.breaks.isEmpty() && !continuity.skipsMissing()) {
      throw Discontinuities.stop(planner.breaks);
    }
    return splits;
  }

  /** Where the topics of a plan begin. */
  public static Map<String, TopicOffsets> startsOf(List<PartitionSplit> plan) {
    Map<String, TopicOffsets> starts = new TreeMap<>();
    plan.stream()
        .collect(Collectors.groupingBy(PartitionSplit::topic))
        .forEach(
            (name, splits) ->
                starts.put(
                    name,
                    new TopicOffsets(
                        splits.get(0).topicId(),
                        splits.get(0).epoch(),
                        splits.stream()
                            .collect(
                                Collectors.toMap(
                                    PartitionSplit::partition, PartitionSplit::offset)))));
    return starts;
  }

  private void learnFromOutput(String name, TopicOffsets topic, ResumePoint output) {
    Map<Integer, Long> highest = output.highest().getOrDefault(name, Map.of());
    Map<Integer, String> memories = output.memories().getOrDefault(name, Map.of());
    Map<Integer, Integer> leaderEpochs = output.leaderEpochs().getOrDefault(name, Map.of());
    topic
        .offsets()
        .forEach(
            (partition, offset) ->
                learn(
                    new PartitionSplit(
                        name,
                        topic.id(),
                        topic.epoch(),
                        partition,
                        offset,
                        highest.getOrDefault(partition, NONE),
                        output.watermark(),
                        memories.getOrDefault(partition, ""),
                        leaderEpochs.getOrDefault(partition, NO_LEADER_EPOCH))));
  }

  /** Keeps the furthest place of each partition, in the topic's highest epoch. */
  private void learn(PartitionSplit split) {
    Map<Integer, PartitionSplit> topic =
        known.computeIfAbsent(split.topic(), unused -> new TreeMap<>());
    int epoch = topic.isEmpty() ? split.epoch() : topic.values().iterator().next().epoch();
    if (split.epoch() > epoch) {
      topic.clear();
    }
    if (split.epoch() >= epoch) {
      topic.merge(split.partition(), split, PartitionSplit::furthest);
    }
    nextEpoch = Math.max(nextEpoch, split.epoch() + 1);
    watermark = Math.max(watermark, split.watermark());
  }

  private Map<TopicPartition, OffsetAndMetadata> placesIn(Map<String, TopicMetadata> topics) {
    Map<TopicPartition, OffsetAndMetadata> places = new HashMap<>();
    topics.forEach(
        (name, facts) ->
            known.getOrDefault(name, Map.of()).values().stream()
                .filter(split -> !isOfAnotherTopic(split, facts))
                .forEach(
                    split ->
                        places.put(
                            split.topicPartition(),
                            LogTruncations.place(split.offset(), split.leaderEpoch()))));
    return places;
  }

  private List<PartitionSplit> planTopic(String name, TopicMetadata facts) {
    Map<Integer, PartitionSplit> before = known.getOrDefault(name, Map.of());
    int epoch = before.isEmpty() ? 0 : before.values().iterator().next().epoch();
    int breaksBefore = breaks.size();
    if (before.values().stream().anyMatch(split -> isOfAnotherTopic(split, facts))) {
      breaks.add(Discontinuities.recreated(name));
      before = Map.of();
    } else if (continuity.orderedByOffset() && before.isEmpty() && !known.isEmpty()) {
      breaks.add(Discontinuities.newTopic(name));
    } else if (continuity.orderedByOffset()
        && !before.isEmpty()
        && before.size() != facts.partitions().size()) {
      breaks.add(Discontinuities.morePartitions(name, before.size(), facts.partitions().size()));
    }
    boolean orderIsBroken = breaks.size() > breaksBefore;

    Map<Integer, Long> given = known.containsKey(name) ? Map.of() : givenStarts(name, facts);
    long[] offsets = new long[facts.partitions().size()];
    int[] leaderEpochs = new int[offsets.length];
    Arrays.fill(leaderEpochs, NO_LEADER_EPOCH);
    for (int partition = 0; partition < offsets.length; partition++) {
      Bounds bounds = facts.partitions().get(partition);
      PartitionSplit split = before.get(partition);
      if (before.isEmpty()) {
        offsets[partition] =
            given.getOrDefault(partition, known.isEmpty() ? bounds.start() : bounds.earliest());
      } else if (split != null && truncations.containsKey(split.topicPartition())) {
        Optional<OffsetAndMetadata> intactTo = truncations.get(split.topicPartition());
        breaks.add(Discontinuities.truncated(split.topicPartition(), split.offset(), intactTo));
        orderIsBroken = true;
        offsets[partition] = intactTo.map(OffsetAndMetadata::offset).orElse(bounds.earliest());
        leaderEpochs[partition] =
            intactTo.flatMap(OffsetAndMetadata::leaderEpoch).orElse(NO_LEADER_EPOCH);
      } else if (split != null && split.offset() > bounds.end()) {
        breaks.add(Discontinuities.beyondEnd(name, partition, split.offset()));
        orderIsBroken = true;
        offsets[partition] = bounds.end();
      } else {
        // A partition that was added is read from 0. Its reader skips and reports what has expired.
        offsets[partition] = split == null ? 0 : split.offset();
        leaderEpochs[partition] = split == null ? NO_LEADER_EPOCH : split.leaderEpoch();
      }
      if (offsets[partition] < bounds.earliest()) {
        breaks.add(Discontinuities.expired(name, partition, offsets[partition], bounds.earliest()));
      }
    }

    List<PartitionSplit> splits = new ArrayList<>();
    for (int partition = 0; partition < offsets.length; partition++) {
      PartitionSplit split = before.get(partition);
      splits.add(
          new PartitionSplit(
              name,
              facts.id(),
              orderIsBroken ? nextEpoch : epoch,
              partition,
              offsets[partition],
              split == null ? NONE : split.highest(),
              watermark,
              memoryOf(name, partition),
              leaderEpochs[partition]));
    }
    return splits;
  }

  /** It outlives a break, since the log that a topic carries may go on in its successor. */
  private String memoryOf(String topic, int partition) {
    PartitionSplit split = known.getOrDefault(topic, Map.of()).get(partition);
    return split == null ? "" : split.memory();
  }

  /** Offsets that the topic has never had are a mistake, not a loss, so skipping does not help. */
  private Map<Integer, Long> givenStarts(String name, TopicMetadata facts) {
    if (!(continuity.start() instanceof Start.Offsets start)) {
      return Map.of();
    }
    Map<Integer, Long> given = start.offsets().getOrDefault(name, Map.of());
    List<Bounds> partitions = facts.partitions();
    given.forEach(
        (partition, offset) -> {
          if (partition >= partitions.size() || offset > partitions.get(partition).end()) {
            throw Discontinuities.noSuchStart(name, partition, offset);
          }
        });
    return given;
  }

  /** Where brokers gave topics no id, only a missing or shorter partition gives a new one away. */
  private static boolean isOfAnotherTopic(PartitionSplit split, TopicMetadata facts) {
    if (!TopicIds.continues(split.topicId(), facts.id())
        || split.partition() >= facts.partitions().size()) {
      return true;
    }
    return split.topicId().equals(TopicIds.NONE)
        && split.offset() > facts.partitions().get(split.partition()).end();
  }
}
