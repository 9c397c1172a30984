package io.tidewater.sinks.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.internal.commit.BatchChain;
import io.tidewater.sinks.internal.commit.TableCommitter;
import io.tidewater.sinks.internal.commit.TableCommitter.Origin;
import io.tidewater.sinks.internal.index.KeyOwnership;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.internal.write.TableWriter;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.progress.TopicPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NotFoundException;

/** A job's source, writers and committer, with checkpoints as Flink takes and restores them. */
final class SimulatedJob {
  static final String TOPIC = "log";

  private record Checkpoint(long id, long offset, Progress progress, List<Batch> pending) {}

  private static final class CatalogDown extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  final List<? extends Logged> log;
  final SinkLayout layout;
  private final Simulation world;
  private final Random random;
  private final List<TableWriter> writers = new ArrayList<>();
  private final List<Batch> pending = new ArrayList<>();
  private final List<Checkpoint> completed = new ArrayList<>();
  private KeyOwnership ownership;
  private BatchChain chain;
  private TableCommitter committer;
  private Advance.Sum unreported;
  private Checkpoint inFlight;
  private Batch failed;
  private long offset;
  private long checkpointId;
  private long restoredId;
  private boolean committing;
  private boolean writerFailed;
  private boolean starting;
  private boolean sawRollback;

  SimulatedJob(Simulation world, SinkLayout layout, List<? extends Logged> log, Random random) {
    this.world = world;
    this.layout = layout;
    this.log = log;
    this.random = random;
    start(null);
  }

  void step() {
    unlessFailed(this::act);
  }

  /**
   * A writer whose base has expired cannot go on without the catalog, and Flink restarts the job.
   */
  private void unlessFailed(Runnable work) {
    try {
      if (!writerFailed) {
        work.run();
      }
    } catch (CatalogDown e) {
      writerFailed = true;
    }
    if (writerFailed && !committing) {
      writerFailed = false;
      crash();
    }
  }

  private void act() {
    int choice = random.nextInt(100);
    if (choice < 35) {
      read(1 + random.nextInt(12));
    } else if (choice < 58) {
      barrier();
      if (random.nextInt(4) > 0) {
        complete();
      }
    } else if (choice < 62) {
      // A checkpoint is aborted after only one writer has seen its barrier.
      cut(random.nextInt(writers.size()));
    } else if (choice < 67) {
      complete();
    } else if (!committing && choice < 96) {
      commitNext();
    } else if (!committing) {
      crash();
    }
  }

  /** Reads the rest of the log and commits it. */
  void finish() {
    while (world.oracle.offset(layout.job()) < log.size() || !pending.isEmpty()) {
      read(log.size());
      barrier();
      complete();
      while (!pending.isEmpty() && pending.get(0).checkpoint() <= lastCompletedId()) {
        commitNext();
      }
    }
  }

  /** Takes a few events all the way to the table, unless something goes wrong. */
  void hurry() {
    unlessFailed(
        () -> {
          read(6);
          barrier();
          complete();
          for (int left = pending.size(); left > 0 && !committing && !writerFailed; left--) {
            commitNext();
          }
        });
  }

  /** Commits all that it has read. Nothing may go wrong meanwhile. */
  void settle() {
    barrier();
    while (!pending.isEmpty()) {
      complete();
      commitNext();
    }
  }

  void noteRollback() {
    sawRollback = true;
  }

  void close() {
    writers.forEach(TableWriter::close);
    writers.clear();
  }

  private void start(Checkpoint from) {
    close();
    starting = true;
    WriterLimits limits =
        new WriterLimits(
            world.scratch.toString(), random.nextBoolean() ? 1500 : 1 << 20, 2, random.nextInt(3));
    int count = 1 + random.nextInt(3);
    for (int i = 0; i < count; i++) {
      SinkTables tables = world.tables(this::failSometimes, commit -> {}, commit -> {});
      writers.add(TableWriter.open(tables, layout, limits, new TableWriter.Share(i, count)));
    }
    starting = false;
    ownership = layout.isKeyed() ? new KeyOwnership(layout, layout.rows(), count) : null;
    committer =
        new TableCommitter(
            world.tables(this::letOthersAct, this::commitMain, world::commitUnreliably),
            layout,
            limits);

    Progress inTable = TableProgress.of(world.table(), layout.job());
    chain = new BatchChain(layout.tableId(), inTable, from == null ? null : from.progress);
    offset = Math.max(from == null ? 0 : from.offset, offsetIn(inTable));
    unreported = new Advance.Sum();
    unreported.add(
        new Advance(
            Map.of(TOPIC, new TopicPosition("id", 0, Map.of(0, offset))),
            List.of(new OffsetRange(TOPIC, 0, offset, offset)),
            Map.of(),
            List.of()));
    inFlight = null;
    pending.clear();
    if (from == null) {
      // Checkpoint numbers begin again.
      completed.clear();
      sawRollback = false;
    } else {
      pending.addAll(from.pending);
      completed.subList(completed.indexOf(from) + 1, completed.size()).clear();
    }
    checkpointId = from == null ? 0 : from.id;
    restoredId = checkpointId;
  }

  private void read(int most) {
    long from = offset;
    for (; offset < Math.min(log.size(), from + most); offset++) {
      Logged event = log.get((int) offset);
      TableWriter writer =
          writers.get(
              ownership == null
                  ? random.nextInt(writers.size())
                  : ownership.ownerOf(event.toRow()));
      event.sendTo(writer);
    }
    unreported.add(
        new Advance(
            Map.of(),
            List.of(new OffsetRange(TOPIC, 0, from, offset)),
            Map.of("read", offset - from),
            List.of()));
  }

  private void cut(int writer) {
    chain.add(writers.get(writer).cut(unreported.total()));
    unreported = new Advance.Sum();
  }

  private void barrier() {
    for (int writer = 0; writer < writers.size(); writer++) {
      cut(writer);
    }
    pending.add(chain.cut(++checkpointId, null));
    inFlight = new Checkpoint(checkpointId, offset, chain.progress(), List.copyOf(pending));
  }

  private void complete() {
    // Flink commits what it restored before any new checkpoint can complete.
    if (inFlight != null && pending.stream().noneMatch(batch -> batch.checkpoint() <= restoredId)) {
      completed.add(inFlight);
      inFlight = null;
    }
  }

  private long lastCompletedId() {
    return completed.isEmpty() ? 0 : completed.get(completed.size() - 1).id;
  }

  private void commitNext() {
    if (pending.isEmpty() || pending.get(0).checkpoint() > lastCompletedId()) {
      return;
    }
    Batch batch = pending.get(0);
    committing = true;
    try {
      Origin ofNew = batch.equals(failed) ? Origin.RETRIED : Origin.LIVE;
      committer.commit(batch, batch.checkpoint() <= restoredId ? Origin.RESTORED : ofNew);
      pending.remove(0);
    } catch (CommitStateUnknownException | CommitFailedException | NotFoundException e) {
      failed = batch;
      world.count("commits tried again");
    } catch (Crash e) {
      crash();
    } catch (TableConflictException e) {
      assertThat(sawRollback).as("a rollback to explain: %s", e.getMessage()).isTrue();
      world.count("stops after a rollback");
      start(null);
    } finally {
      committing = false;
    }
  }

  private void crash() {
    world.count("crashes");
    int choice = random.nextInt(6);
    if (completed.isEmpty() || choice == 0) {
      start(null);
    } else {
      start(completed.get(choice == 1 ? random.nextInt(completed.size()) : completed.size() - 1));
    }
  }

  private void failSometimes() {
    if (!starting
        && world.oracle.outsiders() != Oracle.Outsiders.CAREFUL_DELETES
        && world.chance(8)) {
      throw new CatalogDown();
    }
  }

  private void letOthersAct() {
    if (world.chance(6)) {
      world.interleave();
    }
  }

  private void commitMain(Runnable commit) {
    world.commitUnreliably(
        () -> {
          commit.run();
          world.jobCommitted(this, pending.get(0));
        });
  }

  static long offsetIn(Progress progress) {
    return progress.topics().isEmpty() ? 0 : progress.topics().get(TOPIC).offsets().get(0);
  }
}
