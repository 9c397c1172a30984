package io.tidewater.operators.source;

import io.tidewater.operators.kafka.LogTruncations;
import io.tidewater.operators.source.TopicMetadata.Outline;
import io.tidewater.operators.source.internal.EndOffsets;
import io.tidewater.operators.source.internal.PartitionSplit;
import io.tidewater.operators.source.internal.WatermarkGauges;
import io.tidewater.watermarks.Disorder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Assigns partitions to readers. Readers first hand in their restored splits, so that all of them
 * can be checked against the output's offsets and the brokers' before any record is read.
 */
final class PartitionEnumerator implements SplitEnumerator<PartitionSplit, List<PartitionSplit>> {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionEnumerator.class);
  private static final Duration PLAN_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration CHECK_TIMEOUT = Duration.ofSeconds(3);

  private record Plan(List<PartitionSplit> splits, String disorder) {}

  private final SourceSettings settings;
  private final SplitEnumeratorContext<PartitionSplit> context;
  private final List<PartitionSplit> restored;
  private DeadLetterLimit deadLetterLimit;
  private final Map<Integer, List<PartitionSplit>> handedIn = new HashMap<>();

  /** Where each partition began in this run. The n-th belongs to reader n modulo their number. */
  private final List<PartitionSplit> plan = new ArrayList<>();

  private @Nullable Admin admin;
  private boolean planning;
  private boolean allRestarting;
  private @Nullable WatermarkCoordinator time;
  private @Nullable WatermarkGauges gauges;

  PartitionEnumerator(
      SourceSettings settings,
      SplitEnumeratorContext<PartitionSplit> context,
      List<PartitionSplit> restored) {
    this.settings = settings;
    this.context = context;
    this.restored = restored;
    this.deadLetterLimit = new DeadLetterLimit(settings.maxDeadShare());
  }

  @Override
  public void start() {
    admin = settings.kafka().admin();
  }

  @Override
  public void handleSourceEvent(int reader, SourceEvent event) {
    if (event instanceof SourceEvents.WatermarkRequest question) {
      if (!allRestarting
          && handedIn.containsKey(reader)
          && context.registeredReaders().containsKey(reader)) {
        deadLetterLimit.count(question.tally());
        context.sendEventToSourceReader(reader, time().answer(reader, question));
      }
      return;
    }
    handedIn.put(reader, ((SourceEvents.Restored) event).splits());
    if (allRestarting) {
      if (handedIn.size() == context.currentParallelism()) {
        goBackToCheckpoint();
      }
    } else if (!plan.isEmpty()) {
      assign(reader, 0);
    } else if (!planning && handedIn.size() == context.currentParallelism()) {
      planning = true;
      List<PartitionSplit> all = new ArrayList<>(restored);
      handedIn.values().forEach(all::addAll);
      context.callAsync(() -> makePlan(all), this::adoptPlan);
    }
  }

  @Override
  public void addSplitsBack(List<PartitionSplit> splits, int reader) {
    // The reader has failed. It gets its splits again when it hands in its state.
    handedIn.remove(reader);
    allRestarting |= handedIn.isEmpty() && !plan.isEmpty();
  }

  @Override
  public List<PartitionSplit> snapshotState(long checkpoint) throws InterruptedException {
    if (plan.isEmpty()) {
      return restored;
    }
    // A consumer does not notice that its topic was replaced. Nothing read since may be committed.
    try {
      requireContinuity(TopicMetadata.outline(admin(), settings.topics(), CHECK_TIMEOUT));
    } catch (SourceStoppedException e) {
      throw e.withoutRestart();
    } catch (ExecutionException e) {
      LOG.warn("Could not check the topics on {}", settings.kafka(), e);
    }
    return List.copyOf(plan);
  }

  @Override
  public void addReader(int reader) {}

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {}

  @Override
  public void close() {
    if (gauges != null) {
      gauges.close();
    }
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }

  private Plan makePlan(List<PartitionSplit> state)
      throws ExecutionException, InterruptedException {
    SourceSettings.Continuity continuity = settings.continuity();
    // The output first: read later, it could be past the ends that the brokers gave.
    ResumePoint output = continuity.resume().find();

    // Closing a client now loads the classes that closing needs. At the job's end Flink may shut
    // their loader before it closes this enumerator, whose connections would then stay open.
    Admin brief = settings.kafka().admin();
    try {
      return new Plan(
          StartPlanner.plan(
              continuity,
              state,
              output,
              TopicMetadata.fetch(brief, settings, PLAN_TIMEOUT),
              places -> LogTruncations.find(settings.kafka(), brief, places, PLAN_TIMEOUT)),
          output.disorder());
    } finally {
      brief.close(Duration.ZERO);
    }
  }

  private void adoptPlan(Plan made, @Nullable Throwable failure) {
    stopIfAsked(failure);
    if (failure != null) {
      throw new FlinkRuntimeException(
          "Could not determine where to start reading from " + settings.kafka(), failure);
    }
    time =
        new WatermarkCoordinator(
            settings,
            Disorder.fromText(made.disorder),
            EndOffsets.through(admin()),
            context::runInCoordinatorThread);
    gauges = new WatermarkGauges(context.metricGroup(), time::summary);
    made.splits.forEach(this::addToPlan);
    handedIn.keySet().forEach(reader -> assign(reader, 0));
    if (settings.endsAtPause()) {
      // A new partition would not be read, and its reader may have ended.
      return;
    }
    long interval = settings.discoveryInterval().toMillis();
    context.callAsync(
        () -> TopicMetadata.outline(admin(), settings.topics(), CHECK_TIMEOUT),
        this::addNewPartitions,
        interval,
        interval);
  }

  /**
   * The enumerator outlives a task's failure, but the time that the failed tasks reached must not.
   */
  private void goBackToCheckpoint() {
    allRestarting = false;
    time().forget();
    deadLetterLimit = new DeadLetterLimit(settings.maxDeadShare());
    for (int i = 0; i < plan.size(); i++) {
      PartitionSplit planned = plan.get(i);
      int reader = i % context.currentParallelism();
      time()
          .add(
              handedIn.getOrDefault(reader, List.of()).stream()
                  .filter(split -> split.splitId().equals(planned.splitId()))
                  .reduce(planned, PartitionSplit::furthest),
              reader);
    }
    handedIn.keySet().forEach(reader -> assign(reader, 0));
  }

  private void addToPlan(PartitionSplit split) {
    time().add(split, plan.size() % context.currentParallelism());
    plan.add(split);
  }

  private void addNewPartitions(Map<String, Outline> topics, @Nullable Throwable failure) {
    stopIfAsked(failure);
    if (failure != null) {
      LOG.warn("Could not look for new partitions on {}", settings.kafka(), failure);
      return;
    }
    requireContinuity(topics);
    int firstNew = plan.size();
    starts()
        .forEach(
            (name, known) -> {
              int now = Objects.requireNonNull(topics.get(name)).partitions();
              for (int partition = known.offsets().size(); partition < now; partition++) {
                addToPlan(PartitionSplit.added(name, known.id(), known.epoch(), partition));
              }
            });
    if (plan.size() > firstNew && !allRestarting) {
      handedIn.keySet().forEach(reader -> assign(reader, firstNew));
    }
  }

  private void requireContinuity(Map<String, Outline> topics) {
    boolean byOffset = settings.continuity().orderedByOffset();
    starts()
        .forEach(
            (name, known) ->
                Objects.requireNonNull(topics.get(name)).requireToContinue(name, known, byOffset));
    plan.replaceAll(
        split -> split.identifiedBy(Objects.requireNonNull(topics.get(split.topic())).id()));
  }

  /** Gives a reader its share of the plan from the given index on. */
  private void assign(int reader, int from) {
    Map<String, PartitionSplit> share = new LinkedHashMap<>();
    for (int i = from; i < plan.size(); i++) {
      if (i % context.currentParallelism() == reader) {
        share.put(plan.get(i).splitId(), plan.get(i));
      }
    }
    // A reader that restarts by itself has come further than the plan.
    for (PartitionSplit split : handedIn.getOrDefault(reader, List.of())) {
      share.computeIfPresent(split.splitId(), (id, planned) -> planned.furthest(split));
    }
    share.values().forEach(split -> time().add(split, reader));
    context.sendEventToSourceReader(
        reader,
        new SourceEvents.Assigned(starts(), share.size(), time().watermark(), time().foremost()));
    if (!share.isEmpty()) {
      context.assignSplits(new SplitsAssignment<>(Map.of(reader, List.copyOf(share.values()))));
    }
  }

  private Map<String, TopicOffsets> starts() {
    return StartPlanner.startsOf(plan);
  }

  private static void stopIfAsked(@Nullable Throwable failure) {
    if (failure instanceof SourceStoppedException stopped) {
      throw stopped.withoutRestart();
    }
  }

  private Admin admin() {
    return Objects.requireNonNull(admin);
  }

  private WatermarkCoordinator time() {
    return Objects.requireNonNull(time);
  }
}
