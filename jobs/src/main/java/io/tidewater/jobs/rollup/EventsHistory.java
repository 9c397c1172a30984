package io.tidewater.jobs.rollup;

import io.tidewater.operators.rollup.LostEventsGuard.Earlier;
import io.tidewater.operators.rollup.TimeRangeReader;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.watermarks.WatermarkPolicy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/** Finds the earliest moment since which no other engine has removed a rollup's events. */
public final class EventsHistory {
  private static final String OURS = "tidewater.progress.version";
  private static final Set<String> REMOVING =
      Set.of(DataOperations.DELETE, DataOperations.OVERWRITE);

  private EventsHistory() {}

  /** As far as the snapshots of both tables go back. */
  public static Earlier sinceLastRemoval(
      Table results, Table events, Function<Table, TimeRangeReader> reader) {
    List<Snapshot> ofResults = newestFirst(results);
    long oldest =
        ofResults.isEmpty()
            ? Long.MAX_VALUE
            : ofResults.get(ofResults.size() - 1).timestampMillis();
    List<Snapshot> ofEvents = newestFirst(events);
    boolean followsRemoval = ofEvents.stream().anyMatch(EventsHistory::isRemovalByOthers);
    Snapshot chosen = null;
    for (Snapshot snapshot : ofEvents) {
      if (snapshot.timestampMillis() < oldest) {
        break;
      }
      chosen = snapshot;
      if (isRemovalByOthers(snapshot)) {
        break;
      }
    }
    if (chosen == null) {
      return new Earlier(WatermarkPolicy.NONE, 0, reader.apply(events), followsRemoval);
    }
    long time = chosen.timestampMillis();
    long closed =
        ofResults.stream()
            .filter(snapshot -> snapshot.timestampMillis() <= time)
            .findFirst()
            .flatMap(snapshot -> watermarkAt(results, snapshot))
            .orElse(WatermarkPolicy.NONE);
    // The other engine's clock may be ahead.
    return new Earlier(
        Math.min(closed, watermarkAt(events, chosen).orElse(closed)),
        chosen.sequenceNumber(),
        reader.apply(TableScans.asOf(events, chosen.snapshotId())),
        followsRemoval);
  }

  private static boolean isRemovalByOthers(Snapshot snapshot) {
    return snapshot.summary() != null
        && !snapshot.summary().containsKey(OURS)
        && REMOVING.contains(String.valueOf(snapshot.operation()));
  }

  private static Optional<Long> watermarkAt(Table table, Snapshot snapshot) {
    try {
      Table then = TableScans.asOf(table, snapshot.snapshotId());
      return Optional.ofNullable(TableProgress.of(then, TableProgress.LIVE).watermark())
          .map(Instant::toEpochMilli);
    } catch (TableConflictException expired) {
      return Optional.empty();
    }
  }

  private static List<Snapshot> newestFirst(Table table) {
    List<Snapshot> snapshots = new ArrayList<>();
    SnapshotUtil.currentAncestors(table).forEach(snapshots::add);
    return snapshots;
  }
}
