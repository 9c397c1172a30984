package io.tidewater.operators.internal.routing.enumerator;

import io.tidewater.operators.internal.routing.Route;
import io.tidewater.operators.internal.routing.RoutingMessages;
import io.tidewater.operators.source.DeadLetterLimit;
import io.tidewater.operators.source.DeadLetterTally;
import io.tidewater.operators.source.Discontinuities;
import io.tidewater.operators.source.SourceEvents;
import io.tidewater.operators.source.StartPlanner;
import io.tidewater.operators.source.TopicMetadata;
import io.tidewater.operators.source.TopicOffsets;
import io.tidewater.operators.source.WatermarkCoordinator;
import io.tidewater.operators.source.internal.EndOffsets;
import io.tidewater.operators.source.internal.PartitionSplit;
import io.tidewater.watermarks.Disorder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The enumerator's part of a route that is open: its partitions, its watermark and its limit on
 * dead letters.
 */
final class RunningRoute {
  private static final SourceEvents.WatermarkRequest NO_NEWS =
      new SourceEvents.WatermarkRequest(List.of(), Set.of(), null, new DeadLetterTally(), false);

  final int id;
  final Route route;

  private final Readers readers;
  private final WatermarkCoordinator time;
  private final DeadLetterLimit deadLetters;
  private final List<PartitionSplit> plan = new ArrayList<>();
  private final Map<Integer, SourceEvents.WatermarkReply> lastReplies = new HashMap<>();
  private final Set<Integer> finishedIn = new HashSet<>();

  RunningRoute(
      int id, PlannedRoute planned, Readers readers, EndOffsets ends, Executor enumeratorThread) {
    this.id = id;
    this.route = planned.route();
    this.readers = readers;
    this.time =
        new WatermarkCoordinator(
            route.settings(), Disorder.fromText(planned.disorder()), ends, enumeratorThread);
    this.deadLetters = new DeadLetterLimit(route.settings().maxDeadShare());
  }

  void open(List<PartitionSplit> splits) {
    assign(route, splits);
  }

  /**
   * Takes a reader's news, and returns the route's time unless the reader has it already.
   *
   * @throws SuppressRestartsException if there are too many dead letters
   */
  Optional<SourceEvents.WatermarkReply> answer(int reader, RoutingMessages.@Nullable News news) {
    if (news != null) {
      news.tallies().forEach(deadLetters::count);
    }
    SourceEvents.WatermarkReply reply = time.answer(reader, news == null ? NO_NEWS : news.time());
    if (reply.isFinal() && news != null && news.time().isAtRest()) {
      finishedIn.add(reader);
    }
    return reply.equals(lastReplies.put(reader, reply)) ? Optional.empty() : Optional.of(reply);
  }

  /** Whether all readers have caught up, and this one is told the last watermark. */
  boolean isFinishedIn(int reader) {
    return finishedIn.contains(reader);
  }

  /** Throws unless the topics that were described are those that the route began on. */
  void requireContinuity(Map<String, Optional<TopicMetadata.Outline>> topics) {
    boolean byOffset = route.settings().continuity().orderedByOffset();
    StartPlanner.startsOf(plan)
        .forEach(
            (name, known) -> {
              Optional<TopicMetadata.Outline> described = topics.get(name);
              if (described != null) {
                TopicMetadata.Outline outline =
                    described.orElseThrow(() -> Discontinuities.absent(name));
                outline.requireToContinue(name, known, byOffset);
                plan.replaceAll(
                    split -> split.topic().equals(name) ? split.identifiedBy(outline.id()) : split);
              }
            });
  }

  void addNewPartitions(Map<String, Optional<TopicMetadata.Outline>> topics) {
    List<PartitionSplit> added = new ArrayList<>();
    StartPlanner.startsOf(plan)
        .forEach(
            (name, known) -> {
              int now =
                  topics
                      .getOrDefault(name, Optional.empty())
                      .map(TopicMetadata.Outline::partitions)
                      .orElse(0);
              for (int partition = known.offsets().size(); partition < now; partition++) {
                added.add(PartitionSplit.added(name, known.id(), known.epoch(), partition));
              }
            });
    if (!added.isEmpty()) {
      assign(null, added);
    }
  }

  private void assign(@Nullable Route opened, List<PartitionSplit> splits) {
    plan.addAll(splits);
    splits.forEach(split -> time.add(split, readers.ownerOf(split.topicPartition())));
    lastReplies.clear();
    Map<String, TopicOffsets> starts = StartPlanner.startsOf(plan);
    readers.sendToAll(
        reader ->
            new RoutingMessages.Assign(
                id,
                opened,
                splits.stream()
                    .filter(split -> readers.ownerOf(split.topicPartition()) == reader)
                    .toList(),
                starts,
                time.watermark(),
                time.lowestBesides(reader),
                time.foremost()));
  }
}
