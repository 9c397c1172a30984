package io.tidewater.streams.internal.routes.commit;

import io.tidewater.sinks.PartCommitter;
import io.tidewater.sinks.SinkTasks;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.internal.routes.messages.TableMessage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One route's commits. The task's thread gathers the next batch, while another does the work that
 * needs the catalog, one piece at a time.
 */
final class RouteCommits {
  private static final Logger LOG = LoggerFactory.getLogger(RouteCommits.class);

  /** Work that needs the catalog. */
  private interface Work {
    void run() throws IOException;
  }

  private static final class Sink {
    final SinkTasks tasks;
    final Map<Integer, Long> watermarks = new HashMap<>();
    int senders;
    PartCommitter.Parts parts = new PartCommitter.Parts();
    @Nullable PartCommitter committer;

    Sink(SinkTasks tasks) {
      this.tasks = tasks;
    }

    Progress committed() {
      return Objects.requireNonNull(committer).progress();
    }

    Progress next() {
      return parts.after(committed(), watermark());
    }

    /**
     * Flink's watermark is the last millisecond that is complete; ours is the first that is not.
     */
    @Nullable Instant watermark() {
      return senders == 0 || watermarks.size() < senders
          ? null
          : Instant.ofEpochMilli(Collections.min(watermarks.values()) + 1);
    }
  }

  final int id;
  final String name;

  private final List<Sink> sinks;
  private final TableGauges gauges;
  private final Executor threads;
  private final CommitUrgency urgency = new CommitUrgency();

  /** Those that the source reads for it. It is empty until a reader has said where it began. */
  private final Set<String> topics = new HashSet<>();

  private volatile long lastWorkNanos;
  private volatile @Nullable Long workingSince;

  /** It fails if the table has. */
  private CompletableFuture<Void> work = CompletableFuture.completedFuture(null);

  RouteCommits(int id, String name, List<SinkTasks> sinks, TableGauges gauges, Executor threads) {
    this.id = id;
    this.name = name;
    this.sinks = sinks.stream().map(Sink::new).toList();
    this.gauges = gauges;
    this.threads = threads;
  }

  /** Reads the tables' progress, and then does this. */
  CompletableFuture<Void> open(Runnable onceOpen) {
    return then(
        () -> {
          for (Sink sink : sinks) {
            sink.committer = sink.tasks.openCommitter();
          }
          // A job may have died between the commits of a history's two tables.
          Objects.requireNonNull(sinks.get(0).committer).commit(new PartCommitter.Parts(), null);
          onceOpen.run();
        });
  }

  void add(TableMessage message) throws IOException {
    if (message instanceof TableMessage.Part part) {
      sinks.get(part.sink()).parts.add(part.part());
    } else if (message instanceof TableMessage.Advanced advanced) {
      sinks.get(advanced.sink()).parts.add(advanced.advance());
      if (advanced.sink() == 0) {
        topics.addAll(advanced.advance().starts().keySet());
      }
    } else if (message instanceof TableMessage.Timed timed) {
      sinks.get(timed.sink()).senders = timed.senders();
      sinks.get(timed.sink()).watermarks.put(timed.sender(), timed.watermark());
    }
  }

  CompletableFuture<Void> work() {
    return work;
  }

  /** Whether the work that is under way, or the one before it, has taken so long. */
  boolean hasTaken(Duration time) {
    Long since = workingSince;
    return Math.max(lastWorkNanos, since == null ? 0 : System.nanoTime() - since) >= time.toNanos();
  }

  /** Whether it can take a batch. The methods that look at progress need this. */
  boolean isReady() {
    return work.isDone() && !work.isCompletedExceptionally();
  }

  /** Where it stands at this barrier. */
  CutMarker.Standing standing() {
    Sink read = sinks.get(sinks.size() - 1);
    Map<String, TopicPosition> readUpTo = new HashMap<>(sinks.get(0).next().topics());
    readUpTo.keySet().retainAll(topics);
    return new CutMarker.Standing(
        name, read.committed(), Objects.requireNonNull(read.committer).nextBatch(), readUpTo);
  }

  /** Whether to commit at this barrier. At the last one of a run, anything new is enough. */
  boolean isDue(boolean isLast) {
    if (sinks.stream().anyMatch(sink -> sink.parts.changeRows())) {
      return true;
    }
    for (Sink sink : sinks) {
      Progress next = sink.next();
      if (!next.equals(sink.committed())) {
        return isLast || urgency.isDue(sink.committed(), next, System.nanoTime());
      }
    }
    urgency.unmoved();
    return false;
  }

  /** Starts to commit all that has been gathered, with these notes. */
  CompletableFuture<Void> commit(Map<String, String> notes) {
    urgency.committed();
    List<Work> steps = new ArrayList<>();
    for (Sink sink : sinks) {
      PartCommitter.Parts parts = sink.parts;
      Instant watermark = sink.watermark();
      parts.add(Advance.ofNotes(notes));
      sink.parts = new PartCommitter.Parts();
      steps.add(() -> Objects.requireNonNull(sink.committer).commit(parts, watermark));
    }
    return then(
        () -> {
          gauges.beginCommit();
          try {
            for (Work step : steps) {
              step.run();
            }
          } finally {
            gauges.endCommit();
          }
        });
  }

  /** Call it once no work is under way. */
  void close() {
    for (Sink sink : sinks) {
      try (PartCommitter unused = sink.committer) {
        sink.committer = null;
      } catch (RuntimeException e) {
        LOG.warn("Could not close the committer of {}", name, e);
      }
    }
  }

  private CompletableFuture<Void> then(Work next) {
    work =
        work.thenRunAsync(
            () -> {
              long began = System.nanoTime();
              workingSince = began;
              try {
                next.run();
              } catch (IOException e) {
                throw new CompletionException(e);
              } finally {
                lastWorkNanos = System.nanoTime() - began;
                workingSince = null;
              }
            },
            threads);
    return work;
  }
}
