package io.tidewater.operators.source;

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
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Works out the watermark that all readers share, on the enumerator's thread. It feeds a {@link
 * WatermarkBoard} with the readers' positions and the brokers' end offsets.
 */
final class WatermarkCoordinator {
  private static final long BETWEEN_CHECKS_MILLIS = 500;
  private static final int CHECK_TIMEOUT_MILLIS = 5000;
  private static final int SUMMARY_READER = 0;

  private final SourceSettings settings;
  private final Admin admin;
  private final Executor enumeratorThread;
  private final WatermarkPolicy policy;
  private WatermarkBoard board;
  private final Map<String, Integer> readers = new HashMap<>();
  private final Map<TopicPartition, OffsetSpec> endRequests = new HashMap<>();
  private final Map<String, Long> limits = new HashMap<>();
  private final Set<Integer> atRest = new HashSet<>();
  private String foremost = "";
  private boolean checking;
  private long checkedAt;
  private long summarisedAt;
  private @Nullable TimeSummary passedOn;
  private volatile @Nullable TimeSummary latest;

  WatermarkCoordinator(
      SourceSettings settings, Disorder disorder, Admin admin, Executor enumeratorThread) {
    this.settings = settings;
    this.admin = admin;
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
  void add(PartitionSplit split, int reader) {
    readers.put(split.splitId(), reader);
    noteMemory(split);
    endRequests.put(split.topicPartition(), OffsetSpec.latest());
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

  long watermark() {
    return board.watermark();
  }

  SourceEvents.WatermarkReply answer(int reader, SourceEvents.WatermarkRequest question) {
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
        board.lowestAmong(partition -> readers.getOrDefault(partition, -1) != reader),
        board.readLimit(),
        reader == SUMMARY_READER ? news(now, isFinal) : null,
        isFinal,
        foremost);
  }

  /** The greatest of the partitions' memories. Readers get it with each watermark reply. */
  String foremost() {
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
    WatermarkBoard.Check check = asked.beginCheck(now);
    var options =
        new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs(CHECK_TIMEOUT_MILLIS);
    var unused =
        admin
            .listOffsets(Map.copyOf(endRequests), options)
            .all()
            .whenComplete(
                (found, failure) ->
                    enumeratorThread.execute(
                        () -> {
                          checking = false;
                          // Without an answer nothing turns idle, and time does not follow the
                          // clock.
                          if (failure == null && asked == board) {
                            Map<String, Long> ends = new HashMap<>();
                            found.forEach(
                                (partition, end) -> ends.put(partition.toString(), end.offset()));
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
  TimeSummary summary() {
    return Objects.requireNonNullElse(latest, new TimeSummary(null, List.of(), ""));
  }
}
