package io.tidewater.jobs.repair;

import static java.util.stream.Collectors.joining;

import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.progress.BackfilledTimes;
import io.tidewater.jobs.rollup.ResultChanges;
import io.tidewater.jobs.rollup.RollupTables;
import io.tidewater.jobs.rollup.WindowGuard;
import io.tidewater.operators.kafka.TopicReader.Span;
import io.tidewater.operators.rollup.WindowRepair;
import io.tidewater.operators.rollup.WindowRepair.SessionStart;
import io.tidewater.operators.source.Reading;
import io.tidewater.operators.source.SideTopicScan;
import io.tidewater.operators.source.SourceStoppedException;
import io.tidewater.sinks.Change;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.internal.flow.ChangeStage;
import io.tidewater.streams.internal.flow.ProgressRecorder;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link WindowRepair}, a round before each barrier. Events whose windows are still open
 * wait in memory and hold up no others. The table notes where in the repair topic they are, and a
 * restart reads them again from there.
 */
final class RepairRounds implements ChangeStage {
  private static final long serialVersionUID = 1L;
  private static final int MAX_EVENTS_IN_ROUND = 200_000;

  private final RollupTables tables;
  private final SideTopicScan repairTopic;
  private final OnHarm onHarm;
  private final ProgressRecorder recorder;
  private final List<Reading> unreported = new ArrayList<>();
  private final Map<Integer, Long> readUpTo = new HashMap<>();

  /** Sessions that were written, as (round, group, start), until the table shows that round. */
  private final List<Tuple3<Long, String, Long>> unseen = new ArrayList<>();

  /** Where waiting events were that the repair topic has lost, until the table is told. */
  private final List<OffsetRange> skipped = new ArrayList<>();

  private transient @Nullable WindowRepair repair;
  private transient @Nullable Consumer<Change> out;
  private long round;
  private int sinceRound;

  RepairRounds(
      RollupTables tables, ProgressRecorder recorder, SideTopicScan repairTopic, OnHarm onHarm) {
    this.recorder = recorder;
    this.onHarm = onHarm;
    this.tables = tables;
    this.repairTopic = repairTopic;
  }

  /** The round, and where the events are that wait, as Flink's state keeps them. */
  Tuple2<Long, String> position() {
    return Tuple2.of(round, waitingSpans());
  }

  List<Tuple3<Long, String, Long>> unseen() {
    return unseen;
  }

  /**
   * Goes on from the table, and from what Flink's state has of {@link #position} and {@link
   * #unseen}.
   */
  void start(
      Iterable<Tuple2<Long, String>> positions, Iterable<Tuple3<Long, String, Long>> sessions) {
    sessions.forEach(unseen::add);
    // Either may be the newer, and reading too much only recomputes a window once more.
    Progress inTable = tables.results().progressOf(ProgressKeys.REPAIR);
    Map<Integer, Span> spans = new HashMap<>();
    round = roundOf(inTable);
    addSpans(inTable.notes().getOrDefault(ProgressKeys.WAITING_OFFSETS, ""), spans);
    for (Tuple2<Long, String> stored : positions) {
      round = Math.max(round, stored.f0);
      addSpans(stored.f1, spans);
    }
    repair = new WindowRepair(tables.rollup());
    spans.forEach((partition, span) -> readUpTo.put(partition, span.to()));
    Map<Integer, Long> firstFound = new HashMap<>();
    try {
      if (!spans.isEmpty()) {
        firstFound.putAll(
            repairTopic.read(
                spans, found -> repair().hold(found.row(), found.partition(), found.offset())));
      }
    } catch (SourceStoppedException e) {
      throw new SuppressRestartsException(e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // A span begins at an event that waits, or at what an erasure has left of it.
    spans.forEach(
        (partition, span) -> {
          long first = firstFound.getOrDefault(partition, span.to());
          if (repairTopic.skipsMissing() && first > span.from()) {
            skipped.add(new OffsetRange(repairTopic.topic(), partition, span.from(), first));
          }
        });
  }

  @Override
  public void pass(Reading reading, Consumer<Change> changes) {
    begin(changes);
    recorder.pass(
        reading,
        change -> {
          if (change instanceof Change.Read) {
            emit(change);
          }
        });
    if (reading instanceof Reading.Row
        || reading instanceof Reading.Dead
        || reading instanceof Reading.Ignored) {
      unreported.add(reading);
    } else if (reading instanceof Reading.Passed others) {
      unreported.addAll(Collections.nCopies(others.count(), reading));
    } else if (reading instanceof Reading.Report report) {
      // A side topic has no transactions and is not compacted, so its offsets have no holes.
      for (int i = 0; i < unreported.size(); i++) {
        if (unreported.get(i) instanceof Reading.Row row) {
          repair().hold(row, report.partition(), report.from() + i);
        }
      }
      sinceRound += unreported.size();
      unreported.clear();
      readUpTo.put(report.partition(), report.to());
      if (sinceRound >= MAX_EVENTS_IN_ROUND) {
        recompute();
      }
    }
  }

  @Override
  public void beforeBarrier(Consumer<Change> changes) {
    begin(changes);
    if (!skipped.isEmpty()) {
      emit(new Change.Read(new Advance(Map.of(), List.of(), Map.of(), List.copyOf(skipped))));
      skipped.clear();
    }
    recompute();
    recomputeBackfilled();
    emit(
        new Change.Read(
            Advance.ofNotes(
                Map.of(
                    ProgressKeys.ROUND,
                    round == 0 ? "" : Long.toString(round),
                    ProgressKeys.WAITING,
                    repair().waiting() == 0 ? "" : Integer.toString(repair().waiting()),
                    ProgressKeys.WAITING_SINCE,
                    repair().waitingSince().map(Instant::toString).orElse(""),
                    ProgressKeys.WAITING_OFFSETS,
                    waitingSpans()))));
  }

  private void begin(Consumer<Change> changes) {
    out = changes;
    if (repair == null) {
      start(List.of(), List.of());
    }
  }

  private void recompute() {
    sinceRound = 0;
    if (repair().waiting() == 0) {
      return;
    }
    try (OpenCatalog catalog = tables.results().openCatalog()) {
      Table results = tables.results().loadFrom(catalog);
      Table events = tables.events().loadFrom(catalog);

      long shown = roundOf(TableProgress.of(results, ProgressKeys.REPAIR));
      unseen.removeIf(session -> session.f0 <= shown);
      WindowRepair.Round done =
          repair()
              .recompute(
                  snapshotOf(results, events),
                  unseen.stream()
                      .map(session -> new SessionStart(session.f1, session.f2))
                      .toList());
      round += done.rows().isEmpty() ? 0 : 1;
      done.sessions()
          .forEach(session -> unseen.add(Tuple3.of(round, session.group(), session.start())));
      if (!done.rows().isEmpty()) {
        write(results, events, done.rows()::forEach);
      }
    }
  }

  /** A backfill leaves the windows that were open, since the live job does not know its events. */
  private void recomputeBackfilled() {
    try (OpenCatalog catalog = tables.results().openCatalog()) {
      Table results = tables.results().loadFrom(catalog);
      Table events = tables.events().loadFrom(catalog);
      BackfilledTimes.in(results, TableProgress.of(events, ProgressKeys.BACKFILL))
          .filter(BackfilledTimes::isLeftToRepair)
          .ifPresent(
              times -> {
                WindowRepair.Snapshot now = snapshotOf(results, events);
                write(
                    results,
                    events,
                    rows -> times.recompute(tables.rollup(), now, rows, this::emit));
              });
    }
  }

  /**
   * Emits what the work gives. If that would cut a row short, the job stops before its next commit.
   */
  private void write(Table results, Table events, Consumer<WindowGuard> work) {
    WindowGuard guard =
        tables.guard(results, events, onHarm, row -> ResultChanges.pass(row, this::emit));
    work.accept(guard);
    if (repairTopic.skipsMissing()) {
      guard.finishSkipping().ifPresent(count -> emit(new Change.Read(count)));
    } else {
      guard.finishOrStopRepair();
    }
  }

  private WindowRepair.Snapshot snapshotOf(Table results, Table events) {
    try {
      return tables.snapshotOf(results, events, replayedUpTo(events));
    } catch (TableConflictException e) {
      throw new SuppressRestartsException(e);
    }
  }

  private Map<Integer, Long> replayedUpTo(Table events) {
    return ProgressKeys.sideEndsIn(
        TableProgress.of(events, ProgressKeys.REPLAY), repairTopic.topic());
  }

  /** Such as {@code 0:5-17,2:0-3}. */
  private String waitingSpans() {
    return repair().waitingFrom().entrySet().stream()
        .map(entry -> entry.getKey() + ":" + entry.getValue() + "-" + readUpTo.get(entry.getKey()))
        .collect(joining(","));
  }

  private static void addSpans(String text, Map<Integer, Span> spans) {
    String[] fields = text.split("[,:-]", -1);
    for (int i = 0; i + 2 < fields.length; i += 3) {
      spans.merge(
          Integer.parseInt(fields[i]),
          new Span(Long.parseLong(fields[i + 1]), Long.parseLong(fields[i + 2])),
          (one, other) ->
              new Span(Math.min(one.from(), other.from()), Math.max(one.to(), other.to())));
    }
  }

  private static long roundOf(Progress progress) {
    return Long.parseLong(progress.notes().getOrDefault(ProgressKeys.ROUND, "0"));
  }

  private void emit(Change change) {
    Objects.requireNonNull(out).accept(change);
  }

  private WindowRepair repair() {
    return Objects.requireNonNull(repair);
  }
}
