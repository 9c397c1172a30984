package io.tidewater.sinks.internal.flink.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.internal.RandomIds;
import io.tidewater.sinks.internal.changes.FileOrder;
import io.tidewater.sinks.internal.changes.FollowedTable;
import io.tidewater.sinks.internal.changes.InputStep;
import io.tidewater.sinks.internal.changes.KnownFiles;
import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Compares the followed tables with the job's state. For one thread. */
final class StepPlanner implements AutoCloseable {
  /** The tables at one moment. */
  @SuppressWarnings("ArrayRecordComponent") // It goes into a step.
  record Look(List<LiveFiles> files, InputStep.Reached[] reached) {
    String digest() {
      return UUID.nameUUIDFromBytes(Arrays.toString(reached).getBytes(UTF_8)).toString();
    }
  }

  private final Following following;
  private final Map<FollowedTable, LiveFiles> live = new HashMap<>();
  private final long[] rowsByTask;
  private Catalogs.@Nullable OpenCatalog catalog;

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
        following.tables().stream().map(KnownFiles::new).toList());
  }

  /** Changes no state, so it may fail and be done again. */
  Look look() {
    try {
      List<LiveFiles> files = following.tables().stream().map(this::newestOf).toList();
      InputStep.Reached[] reached = new InputStep.Reached[files.size()];
      Arrays.setAll(reached, i -> reached(following.tables().get(i).name(), files.get(i).table()));
      return new Look(files, reached);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /**
   * Passes on the orders that take the state's files to the look, and returns the step.
   *
   * @param isSettled whether all earlier steps have been carried out
   */
  InputStep plan(Followed state, Look look, boolean isSettled, Consumer<FileOrder> orders) {
    long number = state.step() + 1;
    InputStep.Reached[] reached = look.reached.clone();
    for (int input = 0; input < reached.length; input++) {
      LiveFiles files = look.files.get(input);
      KnownFiles known = state.files().get(input);
      Arrays.fill(rowsByTask, 0);
      List<KnownFiles.Move> moves =
          known.moveTo(following.tables().get(input), files, this::numberOf, following.firstRows());
      boolean cancelsNothing = isSettled && moves.stream().allMatch(KnownFiles.Move::isNew);
      for (KnownFiles.Move move : moves) {
        orders.accept(move.order(input, number, files.table(), cancelsNothing));
      }
      if (!known.isLoaded()) {
        reached[input] = new InputStep.Reached(reached[input].table(), null, null, true, 0);
      }
    }
    return new InputStep(state.build(), state.generation(), number, reached);
  }

  @Override
  public void close() {
    live.clear();
    try (var unused = catalog) {
      catalog = null;
    }
  }

  private LiveFiles newestOf(FollowedTable followed) {
    if (catalog == null) {
      catalog = Catalogs.open(following.catalog().get());
    }
    LiveFiles files = live.get(followed);
    if (files == null) {
      files = LiveFiles.none(followed.loadFrom(catalog.catalog()));
    } else {
      files.table().refresh();
    }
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
        BannedSubjects.swept(table.properties()));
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
