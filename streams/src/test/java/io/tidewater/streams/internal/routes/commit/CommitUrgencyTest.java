package io.tidewater.streams.internal.routes.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.internal.routing.FieldMatch;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.progress.Counts;
import io.tidewater.streams.progress.ProgressKeys;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CommitUrgencyTest {
  private static final Progress COMMITTED = Progress.NONE.after(startAt(Map.of(0, 0L)), null);

  @Test
  void othersRecordsAreCommittedAfterTenCheckpointsAndAMinute() {
    assertThat(firstDue(Duration.ofSeconds(1), checkpoint -> checkpoint)).isEqualTo(61);
    assertThat(firstDue(Duration.ofMinutes(1), checkpoint -> checkpoint)).isEqualTo(10);
  }

  @Test
  void orSoonAfterTheTopicFallsQuiet() {
    assertThat(firstDue(Duration.ofSeconds(1), checkpoint -> Math.min(checkpoint, 5))).isEqualTo(8);
  }

  @Test
  void theTablesOwnNewsIsCommittedAtOnce() {
    var gap = List.of(new OffsetRange("t", 0, 0, 5));
    assertThat(
            List.of(
                COMMITTED.after(Advance.NONE, Instant.EPOCH),
                COMMITTED.after(startAt(Map.of(0, 0L, 1, 0L)), null),
                COMMITTED.after(new Advance(Map.of(), gap, Map.of(), gap), null),
                COMMITTED.after(counts(Map.of(Counts.DEAD, 1L)), null),
                COMMITTED.after(counts(Map.of(Counts.ignoredBecause("tombstone"), 1L)), null)))
        .allMatch(next -> new CommitUrgency().isDue(COMMITTED, next, 0));
  }

  @Test
  void anIdleTableMakesNoSnapshotForAStartButDoesIfItIsHeldBackLater() {
    Progress idle = COMMITTED.after(time("", "t-0"), null);
    Progress heldBack = idle.after(time("t-0", ""), null);
    var urgency = new CommitUrgency();
    urgency.unmoved();
    assertThat(isEverDue(urgency, idle, heldBack)).isFalse();

    urgency.unmoved();
    assertThat(isEverDue(urgency, idle, heldBack)).isTrue();
    assertThat(isEverDue(new CommitUrgency(), heldBack, idle)).isTrue();
    assertThat(
            isEverDue(
                new CommitUrgency(), idle, heldBack.after(counts(Map.of(Counts.READ, 1L)), null)))
        .isTrue();
  }

  private static boolean isEverDue(CommitUrgency urgency, Progress committed, Progress next) {
    return IntStream.range(0, 20).anyMatch(checkpoint -> urgency.isDue(committed, next, 0));
  }

  private static Advance time(String heldBackBy, String idle) {
    return Advance.ofNotes(Map.of(ProgressKeys.HELD_BACK_BY, heldBackBy, ProgressKeys.IDLE, idle));
  }

  private static int firstDue(Duration interval, IntToLongFunction passedOver) {
    var urgency = new CommitUrgency();
    return IntStream.rangeClosed(1, 1000)
        .filter(
            checkpoint -> {
              long all = passedOver.applyAsLong(checkpoint);
              String reason = Counts.ignoredBecause(FieldMatch.NOT_TAKEN);
              Advance read = counts(Map.of(Counts.READ, all, Counts.IGNORED, all, reason, all));
              return urgency.isDue(
                  COMMITTED, COMMITTED.after(read, null), checkpoint * interval.toNanos());
            })
        .findFirst()
        .orElseThrow();
  }

  private static Advance startAt(Map<Integer, Long> offsets) {
    return new Advance(
        Map.of("t", new TopicPosition("id", 0, offsets)), List.of(), Map.of(), List.of());
  }

  private static Advance counts(Map<String, Long> counts) {
    return new Advance(Map.of(), List.of(), counts, List.of());
  }
}
