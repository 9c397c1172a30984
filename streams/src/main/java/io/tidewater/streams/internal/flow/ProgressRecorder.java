package io.tidewater.streams.internal.flow;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.source.Lateness;
import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.progress.Counts;
import io.tidewater.streams.progress.ProgressKeys;
import io.tidewater.watermarks.TimeSummary;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Turns readings into the sink's changes, and each report of offsets into progress with its counts.
 * It has no state to checkpoint, since a report follows its readings before any barrier.
 */
public final class ProgressRecorder implements FlatMapFunction<Reading, Change>, ChangeStage {
  private static final long serialVersionUID = 1L;

  /** What becomes of a late row. */
  public enum Late {
    APPLIED,
    HELD,
    /** Held from the windows, but written to the events table like any other. */
    HELD_AND_STORED
  }

  private final Late late;
  private final boolean isLive;
  private final Map<String, String> startNotes;
  private final Map<String, Integer> epochs = new HashMap<>();
  private final @Nullable String decoding;
  private final Map<String, Long> ignored = new HashMap<>();

  /** They wait for their report, which may be the first to tell what the counts are called. */
  private final List<Reading.Row> patches = new ArrayList<>();

  private String countPrefix = "";
  private long accepted;
  private long held;
  private long dead;
  private long lateRows;
  private long misfits;
  private long highest = Decoded.NO_EVENT_TIME;

  private ProgressRecorder(
      Late late, boolean isLive, Map<String, String> startNotes, @Nullable String decoding) {
    this.late = late;
    this.isLive = isLive;
    this.startNotes = startNotes;
    this.decoding = decoding;
  }

  public static ProgressRecorder live(Late late) {
    return new ProgressRecorder(late, true, Map.of(), null);
  }

  public static ProgressRecorder repair() {
    return new ProgressRecorder(Late.APPLIED, false, Map.of(), null);
  }

  public static ProgressRecorder replay(String decoding) {
    return new ProgressRecorder(Late.APPLIED, false, Map.of(), decoding);
  }

  /** The same, with more notes for the start of each run. */
  public ProgressRecorder noting(Map<String, String> more) {
    Map<String, String> notes = new HashMap<>(startNotes);
    notes.putAll(more);
    return new ProgressRecorder(late, isLive, notes, decoding);
  }

  @Override
  public void flatMap(Reading reading, Collector<Change> changes) {
    pass(reading, changes::collect);
  }

  @Override
  public void pass(Reading reading, Consumer<Change> changes) {
    if (reading instanceof Reading.Row row) {
      if (count(row.lateness(), row.eventTime(), row.decoded().hasMisfit())) {
        write(row, changes);
      }
    } else if (reading instanceof Reading.Rows several) {
      boolean hasMisfit = several.decoded().stream().anyMatch(Decoded.Row::hasMisfit);
      if (count(several.lateness(), several.latestTime(), hasMisfit)) {
        several.rows().forEach(row -> write(row, changes));
      }
    } else if (reading instanceof Reading.Dead) {
      dead++;
    } else if (reading instanceof Reading.Ignored record) {
      ignored.merge(Counts.ignoredBecause(record.reason()), 1L, Long::sum);
    } else if (reading instanceof Reading.Passed others) {
      ignored.merge(Counts.ignoredBecause(others.reason()), (long) others.count(), Long::sum);
    } else if (reading instanceof Reading.Report report) {
      changes.accept(new Change.Read(settle(report)));
      patches.forEach(
          row ->
              changes.accept(
                  new Change.Patch(
                      row.row(),
                      row.decoded().schema(),
                      row.decoded().unchanged(),
                      PatchReceipt.of(row.source(), countPrefix))));
      patches.clear();
    } else if (reading instanceof Reading.Truncate truncate) {
      accepted++;
      changes.accept(new Change.Truncate(truncate.version()));
    } else if (reading instanceof Reading.SideEnds side) {
      changes.accept(new Change.Read(advanceOf(side)));
    } else if (isLive) {
      changes.accept(new Change.Read(advanceOf(((Reading.Time) reading).summary())));
    }
  }

  public static Advance advanceOf(Reading.SideEnds side) {
    return new Advance(
        Map.of(),
        List.of(),
        Map.of(),
        List.of(),
        Map.of(ProgressKeys.sideEnds(side.topic(), side.topicId()), side.ends()),
        Map.of(ProgressKeys.sideTopicId(side.topic()), side.topicId()));
  }

  private static Advance advanceOf(TimeSummary time) {
    return Advance.ofNotes(
        Map.of(
            ProgressKeys.HELD_BACK_BY, Objects.toString(time.heldBackBy(), ""),
            ProgressKeys.IDLE, String.join(",", time.idle()),
            ProgressKeys.DISORDER, time.disorder()));
  }

  /** Counts a record that has rows, and says whether they are to be written. */
  private boolean count(Lateness lateness, long eventTime, boolean hasMisfit) {
    boolean isHeld = lateness.isLate() && late != Late.APPLIED;
    lateRows += lateness.isLate() ? 1 : 0;
    highest = Math.max(highest, eventTime);
    held += isHeld ? 1 : 0;
    accepted += isHeld ? 0 : 1;
    if (isHeld && late != Late.HELD_AND_STORED) {
      return false;
    }
    misfits += hasMisfit ? 1 : 0;
    return true;
  }

  private void write(Reading.Row row, Consumer<Change> changes) {
    if (row.decoded().unchanged().isEmpty() || !row.decoded().absent().isEmpty()) {
      changes.accept(changeOf(row.decoded()));
    } else {
      patches.add(row);
    }
  }

  /** The change for a row that needs no earlier version. */
  public static Change changeOf(Decoded.Row row) {
    if (row.row().getRowKind() == RowKind.DELETE) {
      return new Change.Delete(row.row(), row.schema());
    }
    return row.absent().isEmpty()
        ? new Change.Upsert(row.row(), row.schema())
        : new Change.Partial(row.row(), row.schema(), row.notCarried());
  }

  private Advance settle(Reading.Report report) {
    Map<String, TopicPosition> starts = new HashMap<>();
    report
        .starts()
        .forEach(
            (name, topic) ->
                starts.put(name, new TopicPosition(topic.id(), topic.epoch(), topic.offsets())));
    Map<String, String> notes = new HashMap<>();
    if (!starts.isEmpty()) {
      notes.putAll(startNotes);
      starts.forEach((name, topic) -> epochs.put(name, topic.epoch()));
    }
    if (!report.memory().isEmpty()) {
      notes.put(ProgressKeys.memory(report.topic(), report.partition()), report.memory());
    }
    if (decoding != null && starts.containsKey(report.topic())) {
      countPrefix = ProgressKeys.passPrefix(starts.get(report.topic()).epoch());
      notes.put(ProgressKeys.DECODING, decoding);
    }

    return new Advance(
        starts,
        List.of(range(report, report.to())),
        takeCounts(),
        report.skippedTo() > report.from() ? List.of(range(report, report.skippedTo())) : List.of(),
        takeMarks(report),
        notes);
  }

  private Map<String, Map<Integer, Long>> takeMarks(Reading.Report report) {
    Map<String, Map<Integer, Long>> marks = new HashMap<>();
    if (highest != Decoded.NO_EVENT_TIME) {
      marks.put(
          ProgressKeys.highestEventTimes(report.topic()), Map.of(report.partition(), highest));
    }
    highest = Decoded.NO_EVENT_TIME;
    Integer epoch = epochs.get(report.topic());
    if (epoch != null && report.leaderEpoch() >= 0) {
      marks.put(
          ProgressKeys.leaderEpochs(report.topic(), epoch),
          Map.of(report.partition(), (long) report.leaderEpoch()));
    }
    return marks;
  }

  private Map<String, Long> takeCounts() {
    long allIgnored = ignored.values().stream().mapToLong(Long::longValue).sum();
    Map<String, Long> counts = new HashMap<>();
    ignored.forEach((name, count) -> counts.put(countPrefix + name, count));
    counts.put(countPrefix + Counts.READ, accepted + held + dead + allIgnored);
    counts.put(countPrefix + Counts.ACCEPTED, accepted);
    counts.put(countPrefix + Counts.HELD, held);
    counts.put(countPrefix + Counts.DEAD, dead);
    counts.put(countPrefix + Counts.IGNORED, allIgnored);
    counts.put(countPrefix + Counts.LATE, lateRows);
    if (misfits > 0) {
      counts.put(countPrefix + Counts.KEPT_IN_EXTRA, misfits);
    }
    misfits = 0;
    ignored.clear();
    accepted = 0;
    held = 0;
    dead = 0;
    lateRows = 0;
    return counts;
  }

  private static OffsetRange range(Reading.Report report, long to) {
    return new OffsetRange(report.topic(), report.partition(), report.from(), to);
  }
}
