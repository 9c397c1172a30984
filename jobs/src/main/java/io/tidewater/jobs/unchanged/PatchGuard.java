package io.tidewater.jobs.unchanged;

import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.jobs.unchanged.LogIndex.Found;
import io.tidewater.jobs.unchanged.SetAsideChanges.SetAside;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.progress.TopicPosition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Says why a change that lacks a value is set aside, and refuses those that the sink could not mend
 * once the changes before them arrive. These are the create of a change of key, whose values are
 * another key's, and an update that follows one which may act as a delete and so carry no values.
 * For use by one thread.
 */
public final class PatchGuard implements AutoCloseable {
  private static final String UPDATE =
      "the database left a large value out of this update as unchanged, and ";
  private static final String FULL = "set REPLICA IDENTITY FULL on the source table";
  private static final int MAX_UNREAD = 100_000;

  /**
   * Why a change is set aside.
   *
   * @param awaitsRepair whether it only has to follow a change that is held
   */
  public record Refusal(String reason, boolean awaitsRepair) {}

  private final TableAccess table;
  private final ChangeOutliner outlines;
  private final SetAsideChanges setAside;
  private final LogIndex index;
  private final LogReader log;
  private final Map<TopicPartition, LogIndex.Range> unread = new HashMap<>();
  private final Map<TopicPartition, LogIndex.Range> held = new HashMap<>();

  /** By key, for the changes judged since the last one arrived. A key's later ones fall with it. */
  private final Map<@Nullable String, Refusal> refusals = new HashMap<>();

  private final boolean mayHideRows;
  private final boolean hasSparseUpdates;
  private final boolean mayMissChanges;
  private boolean isCurrent;

  /** A job that is out of turn gets a change after those that follow it in its partition. */
  public PatchGuard(ChangeTopics topics, TableAccess table, boolean isOutOfTurn) {
    this.mayMissChanges = isOutOfTurn && topics.mayRevisitInstants() && !topics.hasSparseUpdates();
    this.table = table;
    this.hasSparseUpdates = topics.hasSparseUpdates();
    this.mayHideRows = topics.mayHideRows();
    this.outlines = new ChangeOutliner(topics);
    this.setAside = new SetAsideChanges(topics, outlines);
    this.index = new LogIndex(outlines);
    this.log = new LogReader(topics);
  }

  /** Notes that a change has arrived. What was set aside before it is in the side topics by now. */
  public void expect() {
    isCurrent = false;
    refusals.clear();
    unread.clear();
    held.clear();
  }

  /** Whether the change may take what it lacks from this version. Both give values by column. */
  public boolean admits(
      KafkaRecord record,
      Function<String, @Nullable Object> row,
      Function<String, @Nullable Object> previous)
      throws UnavailableException {
    if (String.valueOf(row.apply(SystemColumns.SOURCE_OP.name())).equals("c")) {
      // The values of a new key are the old key's, unless this is the same create again.
      String position = SystemColumns.SOURCE_POSITION.name();
      return Objects.equals(row.apply(position), previous.apply(position));
    }
    if (mayMissChanges && followsMissingChange(KafkaCoordinates.of(previous), record)) {
      return false;
    }
    if (!mayHideRows) {
      return true;
    }
    catchUp();
    KafkaCoordinates earlier = KafkaCoordinates.of(previous);
    boolean hasMoved =
        earlier.topic().equals(record.topic())
            && earlier.epoch() == record.epoch()
            && earlier.partition() != record.partition();
    ChangeOutline change = hasMoved || !setAside.isEmpty() ? outlines.of(record) : null;
    if (change == null) {
      return true;
    }
    SetAside between = setAside.between(earlier, record, change, any -> true);
    Refusal refusal = null;
    if (between != null) {
      refusal =
          new Refusal(
              UPDATE
                  + "the row's earlier change at %s %s; this one can land only after it, unless you %s"
                      .formatted(
                          between.place(), between.isHeld() ? "is held" : "is a dead letter", FULL),
              between.isHeld());
    } else if (hasMoved && hasUnreadChange(earlier, new Found(record, change))) {
      refusal =
          new Refusal(
              UPDATE
                  + "the row's earlier changes in partition %d had not all been read; replay this one, or %s"
                      .formatted(earlier.partition(), FULL),
              false);
    }
    if (refusal != null) {
      refusals.put(outlines.keyOf(change), refusal);
    }
    return refusal == null;
  }

  /**
   * Says why a change that the writer has rejected is set aside. It is noted at once, since its
   * side topic has it only by the next checkpoint.
   *
   * @param mayHold whether the job can leave a change to repair
   */
  public Refusal setAside(KafkaRecord record, boolean mayHold) throws UnavailableException {
    Refusal refusal = refusalOf(record);
    boolean isHeld = mayHold && refusal.awaitsRepair;
    setAside.add(record, isHeld);
    return new Refusal(refusal.reason, isHeld);
  }

  private Refusal refusalOf(KafkaRecord record) throws UnavailableException {
    if (hasSparseUpdates) {
      return new Refusal(
          "the update lacks columns, and the table has no earlier version of its row; load the row and replay, or have the database log whole rows",
          false);
    }
    ChangeOutline change = outlines.of(record);
    if (change != null && change.isCreate()) {
      return new Refusal(
          "the database left a large value out of this change of key as unchanged, and the row under its old key cannot be found; "
              + FULL,
          false);
    }
    Refusal known = change == null ? null : refusals.get(outlines.keyOf(change));
    if (known != null) {
      return known;
    }
    catchUp();
    // The change that set the value may be held.
    SetAside held =
        change == null
            ? null
            : setAside.between(
                KafkaCoordinates.NOWHERE,
                record,
                change,
                other -> other.isHeld() && other.mayHaveSet(change.leftOut()));
    return new Refusal(UPDATE + "the table has no earlier version with it; " + FULL, held != null);
  }

  @Override
  public void close() {
    log.close();
  }

  private void catchUp() throws UnavailableException {
    if (!isCurrent) {
      setAside.catchUp(log);
      isCurrent = true;
    }
  }

  /**
   * A history keeps only the last change of an instant, so the one that set the value may be gone,
   * although Kafka has it between the stored change and the patch. It notes the refusal.
   */
  private boolean followsMissingChange(KafkaCoordinates stored, KafkaRecord record)
      throws UnavailableException {
    boolean isInSameLog =
        stored.topic().equals(record.topic())
            && stored.epoch() == record.epoch()
            && stored.partition() == record.partition();
    ChangeOutline patch =
        isInSameLog && stored.offset() + 1 < record.offset() ? outlines.of(record) : null;
    if (patch == null) {
      return false;
    }
    TopicPartition partition = LogReader.partitionOf(record);
    LogIndex.Range inKafka =
        held.computeIfAbsent(
            partition, each -> new LogIndex.Range(each, log.start(each), log.end(each)));
    long from = Math.max(inKafka.from(), Math.max(stored.offset(), record.offset() - MAX_UNREAD));
    long to = Math.min(inKafka.to(), record.offset());
    List<Found> changes = new ArrayList<>();
    if (from < to) {
      index.changesOfRow(
          new Found(record, patch), new LogIndex.Range(partition, from, to), log, changes::add);
    }
    ChangeOutline known =
        !changes.isEmpty() && changes.get(0).record().offset() == stored.offset()
            ? changes.remove(0).change()
            : null;
    for (Found found : changes) {
      ChangeOutline other = found.change();
      boolean isResent = other.isNotBefore(patch) || (known != null && known.isNotBefore(other));
      if (!isResent && !other.leftOut().containsAll(patch.leftOut())) {
        refusals.put(
            outlines.keyOf(patch),
            new Refusal(
                UPDATE
                    + "the history lacks the row's change at offset %d, which may have set it; replay that one if it is a dead letter, or %s"
                        .formatted(found.record().offset(), FULL),
                false));
        return true;
      }
    }
    return false;
  }

  private boolean hasUnreadChange(KafkaCoordinates earlier, Found patch)
      throws UnavailableException {
    LogIndex.Range range =
        unread.computeIfAbsent(
            new TopicPartition(earlier.topic(), earlier.partition()), this::unread);
    long from = Math.max(range.from(), earlier.offset() + 1);
    if (from >= range.to() || range.to() - from > MAX_UNREAD) {
      return from < range.to();
    }
    List<Found> changes = new ArrayList<>();
    index.changesOfRow(
        patch, new LogIndex.Range(range.partition(), from, range.to()), log, changes::add);
    return changes.stream()
        .map(Found::change)
        .anyMatch(other -> !other.isNotBefore(patch.change()));
  }

  /** What the table has yet to get of a partition. */
  private LogIndex.Range unread(TopicPartition partition) {
    TopicPosition topic =
        table
            .with(now -> TableProgress.of(now, TableProgress.LIVE))
            .topics()
            .get(partition.topic());
    long reached = topic == null ? 0 : topic.offsets().getOrDefault(partition.partition(), 0L);
    return new LogIndex.Range(
        partition, Math.max(reached, log.start(partition)), log.end(partition));
  }
}
