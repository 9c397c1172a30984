package io.tidewater.operators.source;

import io.tidewater.operators.source.internal.EndOffsets;
import io.tidewater.operators.source.internal.PartitionSplit;
import io.tidewater.watermarks.Disorder;
import io.tidewater.watermarks.TimeSummary;
import io.tidewater.watermarks.WatermarkBoard;
import io.tidewater.watermarks.WatermarkPolicy;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import org.apache.flink.annotation.Internal;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Works out the watermark that all readers share, on the enumerator's thread. It feeds a {@link
 * WatermarkBoard} with the readers' positions and the brokers' end offsets.
 */
@Internal
public final class WatermarkCoordinator {
  private static final long BETWEEN_CHECKS_MILLIS = 500;

  private static final int SUMMARY_READER = 0;

  private final SourceSettings settings;
  private final EndOffsets brokers;
  private final Executor enumeratorThread;
  private final WatermarkPolicy policy;
  private WatermarkBoard board;
  private final Map<String, Integer> readers = new HashMap<>();
  private final Set<TopicPartition> partitions = new HashSet<>();
  private final Map<String, Long> limits = new HashMap<>();
  private final Set<Integer> atRest = new HashSet<>();
  private String foremost = "";
  private boolean checking;
  private long checkedAt;
  private long summarisedAt;
  private @Nullable TimeSummary passedOn;
  private volatile @Nullable TimeSummary latest;

  public WatermarkCoordinator(
      SourceSettings settings, Disorder disorder, EndOffsets brokers, Executor enumeratorThread) {
    this.settings = settings;
    this.brokers = brokers;
    this.enumeratorThread = enumeratorThread;

    WatermarkPolicy policy = settings.watermarks();
    if (settings.pause() != null) {
      // Where such a run leaves the watermark must not depend on how long it took.
      policy =
          new WatermarkPolicy(
              policy.outOfOrderness(), Duration.ofMillis(Long.MAX_VALUE), false, policy.maxDrift());
    }
    this.policy = policy;
    this.board = new WatermarkBoard(policy, WatermarkPolicy.NONE, disorder);
  }

  /** Takes a partition that a reader is about to start on. */
  public void add(PartitionSplit split, int reader) {
    readers.put(split.splitId(), reader);
    noteMemory(split);
    partitions.add(split.topicPartition());
    limits.put(split.splitId(), settings.limit(split.topicPartition()));
    board.update(split.splitId(), split.offset(), split.highest(), System.currentTimeMillis());
    board.advanceTo(split.watermark());
    // What the summary's reader emitted before it restarted may not have reached the output.
    passedOn = null;
  }

  /** Starts again from the partitions that are added next. Only the tally of disorder stays. */
  void forget() {
    board = new WatermarkBoard(policy, WatermarkPolicy.NONE, board.disorder());
    latest = null;
    atRest.clear();
    foremost = "";
  }

  public long watermark() {
    return board.watermark();
  }

  /** The lowest watermark of the partitions that other readers have. */
  public long lowestBesides(int reader) {
    return board.lowestAmong(partition -> readers.getOrDefault(partition, -1) != reader);
  }

  public SourceEvents.WatermarkReply answer(int reader, SourceEvents.WatermarkRequest question) {
    long now = System.currentTimeMillis();
    for (PartitionSplit split : question.moved()) {
      noteMemory(split);
      if (question.withEvents().contains(split.splitId())) {
        board.update(split.splitId(), split.offset(), split.highest(), now);
      } else {
        board.passOver(split.splitId(), split.offset());
      }
    }
    if (question.disorder() != null) {
      board.disorder().add(question.disorder());
    }
    SourceSettings.Pause pause = settings.pause();
    boolean isFinal = false;
    if (pause == null) {
      askBrokerIfDue(now);
    } else {
      board.finishCheck(board.beginCheck(now), limits);
      latest = board.summary();
      if (question.isAtRest()) {
        atRest.add(reader);
      }
      isFinal =
          settings.sideGate() == null ? board.isCaughtUp() : atRest.containsAll(readers.values());
      if (isFinal && pause.drain() != null) {
        board.advanceTo(pause.drain().watermarkAfter(board.highest()));
      }
    }
    return new SourceEvents.WatermarkReply(
        watermark(),
        lowestBesides(reader),
        board.readLimit(),
        reader == SUMMARY_READER ? news(now, isFinal) : null,
        isFinal,
        foremost);
  }

  /** The greatest of the partitions' memories. Readers get it with each watermark reply. */
  public String foremost() {
    return foremost;
  }

  private void noteMemory(PartitionSplit split) {
    foremost = split.memory().compareTo(foremost) > 0 ? split.memory() : foremost;
  }

  private @Nullable TimeSummary news(long now, boolean isFinal) {
    TimeSummary summary = latest;
    if (summary == null || summary.equals(passedOn) || (!isFinal && !isDue(summarisedAt, now))) {
      return null;
    }
    summarisedAt = now;
    passedOn = summary;
    return summary;
  }

  private void askBrokerIfDue(long now) {
    if (checking || !isDue(checkedAt, now)) {
      return;
    }
    checking = true;
    checkedAt = now;
    WatermarkBoard asked = board;
    asked.reviewLastCheck();
    WatermarkBoard.Check check = asked.beginCheck(now);
    var unused =
        brokers
            .of(Set.copyOf(partitions))
            .whenComplete(
                (found, failure) ->
                    enumeratorThread.execute(
                        () -> {
                          checking = false;
                          // Without an answer nothing turns idle, and time does not follow the
                          // clock.
                          if (failure == null && asked == board) {
                            Map<String, Long> ends = new HashMap<>();
                            found.forEach((partition, end) -> ends.put(partition.toString(), end));
                            board.finishCheck(check, ends);
                            latest = board.summary();
                          }
                        }));
  }

  // The clock may have been set back.
  private static boolean isDue(long last, long now) {
    return now < last || now - last >= BETWEEN_CHECKS_MILLIS;
  }

  /** For any thread. */
  public TimeSummary summary() {
    return Objects.requireNonNullElse(latest, new TimeSummary(null, List.of(), ""));
  }
}
