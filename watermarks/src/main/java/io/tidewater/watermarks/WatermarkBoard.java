package io.tidewater.watermarks;

import static io.tidewater.watermarks.WatermarkPolicy.NONE;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One watermark for all partitions of a source, kept where all of them can be seen, such as in its
 * split enumerator. It never goes back.
 *
 * <p>Flink calls a partition idle when no record has come from it for a while, which a starved or
 * cut-off reader also brings about. Here, time moves past a partition only on a {@link Check} with
 * the broker that shows it to have had nothing more to read.
 */
public final class WatermarkBoard {

  private record Position(long offset, long highest, long movedAtMillis) {}

  /** Where the partitions stood just before the broker was asked for their ends. */
  public static final class Check {
    private final Map<String, Position> positions;
    private final long nowMillis;

    private Check(Map<String, Position> positions, long nowMillis) {
      this.positions = new LinkedHashMap<>(positions);
      this.nowMillis = nowMillis;
    }
  }

  private final WatermarkPolicy policy;
  private final Disorder disorder;
  private final Map<String, Position> positions = new LinkedHashMap<>();
  private Map<String, Long> ends = Map.of();
  private List<String> idle = List.of();
  private @Nullable String heldBackBy;
  private @Nullable Check lastCheck;
  private long watermark;

  /**
   * Goes on from a watermark, or from {@link WatermarkPolicy#NONE}, and from what was seen so far.
   */
  public WatermarkBoard(WatermarkPolicy policy, long reached, Disorder disorder) {
    this.policy = policy;
    this.watermark = reached;
    this.disorder = disorder;
  }

  /** Notes a partition's next offset and highest event time. Name all before the first look. */
  public void update(String partition, long offset, long highest, long nowMillis) {
    Position before = positions.get(partition);
    if (before == null || before.offset != offset) {
      positions.put(partition, new Position(offset, highest, nowMillis));
    }
  }

  /**
   * Notes that a partition has moved on over records without an event time. It may still turn idle.
   */
  public void passOver(String partition, long offset) {
    positions.computeIfPresent(
        partition, (unused, before) -> new Position(offset, before.highest, before.movedAtMillis));
  }

  /** The tally of all events, for readers' tallies to be added to. */
  public Disorder disorder() {
    return disorder;
  }

  /** Call this before asking the broker. */
  public Check beginCheck(long nowMillis) {
    return new Check(positions, nowMillis);
  }

  /** Takes the broker's answer: the offset after each partition's last readable record. */
  public void finishCheck(Check check, Map<String, Long> newEnds) {
    ends = newEnds;
    lastCheck = check;
    List<String> nowIdle = new ArrayList<>();
    long lowestBusy = Long.MAX_VALUE;
    long highestIdle = NONE;
    boolean allWaitedOut = true;
    heldBackBy = null;
    for (Map.Entry<String, Position> entry : check.positions.entrySet()) {
      Position position = entry.getValue();
      boolean waitedOut =
          Duration.ofMillis(check.nowMillis - position.movedAtMillis).compareTo(policy.idleAfter())
              >= 0;
      allWaitedOut &= waitedOut;
      if (!hasBacklog(entry.getKey(), position) && (waitedOut || position.highest == NONE)) {
        nowIdle.add(entry.getKey());
        highestIdle = Math.max(highestIdle, position.highest);
      } else if (heldBackBy == null || position.highest < lowestBusy) {
        heldBackBy = entry.getKey();
        lowestBusy = position.highest;
      }
    }
    idle = List.copyOf(nowIdle);
    advanceTo(policy.watermarkAt(heldBackBy == null ? highestIdle : lowestBusy));
    if (heldBackBy == null && allWaitedOut && policy.followsClock()) {
      advanceTo(policy.watermarkAt(check.nowMillis));
    }
  }

  /**
   * Finishes the last check again, now that partitions may have reached the ends that it found
   * without an event. A partition that always carries other records never looks idle otherwise.
   */
  public void reviewLastCheck() {
    Check check = lastCheck;
    if (check != null && check.positions.size() == positions.size()) {
      check.positions.replaceAll(
          (partition, then) -> {
            Position now = positions.getOrDefault(partition, then);
            return now.movedAtMillis == then.movedAtMillis && now.highest == then.highest
                ? now
                : then;
          });
      finishCheck(check, ends);
    }
  }

  /** Moves the watermark to this time whatever the partitions say, as when a job is drained. */
  public void advanceTo(long instant) {
    watermark = Math.max(watermark, instant);
  }

  /** The watermark of the source. */
  public long watermark() {
    if (!positions.isEmpty()) {
      advanceTo(lowestAmong(partition -> true));
    }
    return watermark;
  }

  /** The lowest watermark of some partitions, idle or not; {@code Long.MAX_VALUE} of none. */
  public long lowestAmong(Predicate<String> partitions) {
    long lowest = Long.MAX_VALUE;
    for (Map.Entry<String, Position> entry : positions.entrySet()) {
      if (partitions.test(entry.getKey())) {
        lowest = Math.min(lowest, policy.watermarkAt(entry.getValue().highest));
      }
    }
    return lowest;
  }

  /** The highest event time of any partition. */
  public long highest() {
    return positions.values().stream().mapToLong(Position::highest).max().orElse(NONE);
  }

  /** Whether every partition has been read to the end that the last check found. */
  public boolean isCaughtUp() {
    return positions.entrySet().stream()
        .noneMatch(entry -> hasBacklog(entry.getKey(), entry.getValue()));
  }

  /**
   * A partition whose highest event time is past this should wait. Only partitions with a backlog
   * are waited for, so some partition can always be read.
   */
  public long readLimit() {
    Duration drift = policy.maxDrift();
    long limit = Long.MAX_VALUE;
    if (drift != null) {
      for (Map.Entry<String, Position> entry : positions.entrySet()) {
        if (hasBacklog(entry.getKey(), entry.getValue())) {
          limit = Math.min(limit, entry.getValue().highest + drift.toMillis());
        }
      }
    }
    return limit;
  }

  /** As of the last check. */
  public TimeSummary summary() {
    return new TimeSummary(heldBackBy, idle, disorder.toText());
  }

  private boolean hasBacklog(String partition, Position position) {
    return position.offset < ends.getOrDefault(partition, Long.MAX_VALUE);
  }
}
