package io.tidewater.jobs.wiring;

import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.jobs.unchanged.ChangeTopics;
import io.tidewater.jobs.unchanged.PatchGuard;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.internal.deadletters.DeadLetterLog;
import io.tidewater.operators.internal.deadletters.ReasonSummary;
import io.tidewater.operators.side.SealException;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.operators.side.SideTopic;
import io.tidewater.operators.side.SideTopicWriter;
import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Rejections;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.streams.internal.flow.PatchReceipt;
import io.tidewater.streams.internal.flow.ProgressRecorder;
import io.tidewater.streams.progress.Counts;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/**
 * Sets aside the changes that lack a value which no earlier version can give. Only the sink's
 * writers can tell, by when the progress recorder has counted them as accepted; so this moves them
 * to another count.
 *
 * @param deadLetters null if the records come from there
 * @param repair takes a change that only has to follow one that is held; null if this job holds
 *     none
 */
record RejectedPatches(
    @Nullable SideTopic deadLetters,
    @Nullable SideTopic repair,
    ChangeTopics topics,
    TableAccess table,
    boolean isOutOfTurn)
    implements Rejections {
  @Override
  public Writer open() {
    return new Guarded();
  }

  private static RuntimeException stop(SealException cause) {
    return new SuppressRestartsException(
        new TableConflictException(String.valueOf(cause.getMessage())));
  }

  private final class Guarded implements Writer {
    private final PatchGuard guard = new PatchGuard(topics, table, isOutOfTurn);
    private final Map<SideTopic, SideTopicWriter> writers = new HashMap<>();
    private final DeadLetterLog log = new DeadLetterLog(ReasonSummary.withoutNames());
    private Advance.Sum advance = new Advance.Sum();

    @Override
    public boolean leavesOutNulls() {
      return topics.hasSparseUpdates();
    }

    @Override
    public void expect() {
      guard.expect();
    }

    @Override
    public boolean admits(
        byte[] receipt,
        Function<String, @Nullable Object> patch,
        Function<String, @Nullable Object> previous)
        throws IOException {
      try {
        return guard.admits(PatchReceipt.read(receipt).source(), patch, previous);
      } catch (UnavailableException e) {
        throw new IOException(e.getMessage(), e);
      } catch (SealException e) {
        throw stop(e);
      }
    }

    @Override
    public void reject(byte[] receipt) throws IOException {
      PatchReceipt patch = PatchReceipt.read(receipt);
      PatchGuard.Refusal refusal;
      try {
        refusal = guard.setAside(patch.source(), repair != null);
      } catch (UnavailableException e) {
        throw new IOException(e.getMessage(), e);
      } catch (SealException e) {
        throw stop(e);
      }
      if (!refusal.awaitsRepair()) {
        log.add(patch.source(), refusal.reason());
      }
      String count = refusal.awaitsRepair() ? Counts.HELD : Counts.DEAD;
      advance.add(
          new Advance(
              Map.of(),
              List.of(),
              Map.of(patch.countPrefix() + Counts.ACCEPTED, -1L, patch.countPrefix() + count, 1L),
              List.of()));
      SideTopic topic = refusal.awaitsRepair() ? repair : deadLetters;
      if (topic != null) {
        writers
            .computeIfAbsent(topic, SideTopic::newWriter)
            .write(new SideRecord(patch.source(), refusal.reason()));
      }
    }

    @Override
    public Advance flush() throws IOException {
      log.reportIfDue();
      for (Map.Entry<SideTopic, SideTopicWriter> entry : writers.entrySet()) {
        SideTopic topic = entry.getKey();
        Map<Integer, Long> ends = entry.getValue().flush();
        if (!ends.isEmpty()) {
          advance.add(
              ProgressRecorder.advanceOf(new Reading.SideEnds(topic.name(), topic.id(), ends)));
        }
      }
      Advance total = advance.total();
      advance = new Advance.Sum();
      return total;
    }

    @Override
    public void close() {
      try (guard;
          log) {
        writers.values().forEach(SideTopicWriter::close);
      }
    }
  }
}
