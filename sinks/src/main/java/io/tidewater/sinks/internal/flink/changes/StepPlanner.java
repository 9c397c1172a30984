package io.tidewater.sinks.internal.flink.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.internal.RandomIds;
import io.tidewater.sinks.internal.changes.FileOrder;
import io.tidewater.sinks.internal.changes.FollowedTable;
import io.tidewater.sinks.internal.changes.InputStep;
import io.tidewater.sinks.internal.changes.InputStep.Kind;
import io.tidewater.sinks.internal.changes.KnownFiles;
import io.tidewater.sinks.internal.changes.LoadedTimes;
import io.tidewater.sinks.internal.changes.TimeBound;
import io.tidewater.sinks.internal.changes.TimeRanges;
import io.tidewater.sinks.internal.erasure.ErasureCounts;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Compares the followed tables with the job's state. For one thread. */
final class StepPlanner implements AutoCloseable {
  /** The tables at one moment. */
  @SuppressWarnings("ArrayRecordComponent") // It goes into a step.
  record Look(List<LiveFiles> files, InputStep.Reached[] reached, String digest) {}

  /** A step that is yet to be emitted. */
  record Intent(Look look, TimeBound.Choice choice) {}

  private final Following following;
  private final Map<FollowedTable, LiveFiles> live = new HashMap<>();
  private final long[] rowsByTask;
  private Catalogs.@Nullable OpenCatalog catalog;
  private @Nullable Look awaited;

  StepPlanner(Following following) {
    this.following = following;
    this.rowsByTask = new long[following.tasks()];
  }

  /** The state of a job that has read nothing. */
  Followed begin() {
    return new Followed(
        RandomIds.next(),
        following.nextGeneration().get(),
        0,
        "",
        following.tables().stream().map(KnownFiles::new).toList(),
        LoadedTimes.BLANK);
  }

  /** What to do next; null for nothing. It changes no state, so it may fail and be done again. */
  @Nullable Intent decide(Followed state) {
    try {
      Look look = awaited != null ? awaited : look();
      awaited = null;
      boolean isNew = !look.digest.equals(state.digest());
      TimeBound bound = following.bound();
      if (bound != null) {
        TimeBound.Choice choice = bound.choose(state.times(), state.files(), look.files, isNew);
        // Rows are loaded for this look. A newer one might always need more.
        awaited =
            choice != null && choice.kind() == Kind.MUTED && isNew && !choice.after().isBlank()
                ? look
                : null;
        return choice == null ? null : new Intent(look, choice);
      }
      Kind kind = state.step() == 0 ? Kind.WHOLE : Kind.CHANGE;
      return isNew ? new Intent(look, new TimeBound.Choice(kind, look.files, state.times())) : null;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /**
   * Passes on a step's orders and then the step, and returns the state after it.
   *
   * @param isSettled whether all earlier steps have been carried out
   */
  Followed carryOut(Followed state, Intent intent, boolean isSettled, Consumer<Planned> out) {
    long number = state.step() + 1;
    TimeBound.Choice choice = intent.choice;
    InputStep.Reached[] reached = intent.look.reached.clone();
    for (int input = 0; input < reached.length; input++) {
      LiveFiles files = choice.files().get(input);
      KnownFiles known = state.files().get(input);
      Arrays.fill(rowsByTask, 0);
      List<KnownFiles.Move> moves =
          known.moveTo(following.tables().get(input), files, this::numberOf, following.firstRows());
      boolean cancelsNothing = isSettled && moves.stream().allMatch(KnownFiles.Move::isNew);
      TimeBound bound = following.bound();
      TimeRanges kept = choice.after().loaded();
      for (KnownFiles.Move move : moves) {
        DataFile file = move.file();
        if (bound == null || file == null || bound.mayMeet(input, file, kept)) {
          FileOrder order = move.order(input, number, files.table(), cancelsNothing);
          out.accept(
              new Planned(bound == null || kept.isAll() ? order : order.within(kept, false), null));
        }
      }
      if (bound != null && choice.kind() == Kind.MUTED) {
        TimeRanges gained = kept.without(state.times().loaded());
        TimeRanges lost = state.times().loaded().without(kept);
        for (DataFile file : files.all()) {
          boolean gains = bound.mayMeet(input, file, gained);
          if (gains || bound.mayMeet(input, file, lost)) {
            FileOrder order = known.unmoved(file, files).order(input, number, files.table(), false);
            out.accept(new Planned(order.within(kept, !gains), null));
          }
        }
      }
      if (!known.isLoaded()) {
        reached[input] = new InputStep.Reached(reached[input].table(), null, null, true, 0);
      }
    }
    boolean isMuted = choice.kind() == Kind.MUTED;
    out.accept(
        new Planned(
            null,
            new InputStep(
                state.build(),
                state.generation(),
                number,
                choice.kind(),
                isMuted ? new InputStep.Reached[0] : reached)));
    boolean isThere = !isMuted && state.files().stream().allMatch(KnownFiles::isLoaded);
    return new Followed(
        state.build(),
        state.generation(),
        number,
        isThere ? intent.look.digest : state.digest(),
        state.files(),
        choice.after());
  }

  private Look look() {
    List<LiveFiles> files =
        IntStream.range(0, following.tables().size()).mapToObj(this::newestOf).toList();
    InputStep.Reached[] reached = new InputStep.Reached[files.size()];
    Arrays.setAll(reached, i -> reached(following.tables().get(i).name(), files.get(i).table()));
    String described = following.tables() + Arrays.toString(reached);
    return new Look(files, reached, UUID.nameUUIDFromBytes(described.getBytes(UTF_8)).toString());
  }

  @Override
  public void close() {
    live.clear();
    try (var unused = catalog) {
      catalog = null;
    }
  }

  private LiveFiles newestOf(int input) {
    FollowedTable followed = following.tables().get(input);
    if (catalog == null) {
      catalog = Catalogs.open(following.catalog().get());
    }
    LiveFiles files = live.get(followed);
    if (files == null) {
      TimeBound bound = following.bound();
      files =
          LiveFiles.withStats(
              followed.loadFrom(catalog.catalog()),
              bound == null ? Set.of() : Set.of(bound.columns().get(input).field().fieldId()));
    } else {
      files.table().refresh();
    }
    followed.requireColumnsIn(files.table());
    files = files.at(files.table().currentSnapshot());
    live.put(followed, files);
    return files;
  }

  private static InputStep.Reached reached(String name, Table table) {
    Snapshot snapshot = table.currentSnapshot();
    Progress progress = TableProgress.of(table, TableProgress.LIVE);
    Instant watermark = progress.watermark();
    return new InputStep.Reached(
        name,
        snapshot == null ? null : snapshot.snapshotId(),
        watermark == null ? null : watermark.toEpochMilli(),
        !progress.equals(Progress.NONE),
        ErasureCounts.done(table.properties()));
  }

  /** Files are few and large, so hashing alone would often leave a task without work. */
  private int numberOf(int lowest, long rows) {
    long fewest = Arrays.stream(rowsByTask).min().orElseThrow();
    for (int number = lowest; ; number = Math.incrementExact(number)) {
      int task =
          KeyGroupRangeAssignment.assignKeyToParallelOperator(
              number, following.keyGroups(), rowsByTask.length);
      if (rowsByTask[task] == fewest) {
        rowsByTask[task] += rows;
        return number;
      }
    }
  }
}
