package io.tidewater.jobs.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.Gate;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.streams.progress.Counts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChecksTest {
  private static final Instant START = Instant.parse("2026-03-02T10:00:00Z");

  private Pipeline.Publish limits;
  private Progress live = Progress.NONE;
  private Map<String, String> notes = Map.of();
  private boolean isHolding;
  private Instant eventTime = START;
  private Instant now = START;

  @Test
  void goodDataDoesNotWaterAFailureDown() {
    limits = new Pipeline.Publish(0.1, Map.of("a.b c", 0.1), null, null, 1);
    assertThat(commit(100, 10, 9)).isTrue();
    assertThat(commit(10, 0, 2)).isFalse();
    assertThat(commit(100_000, 0, 0)).isFalse();
    assertThat(failures())
        .containsExactly("null-share of a.b c: 2 of 10 new rows are null (20%); the limit is 10%");
    assertThat(commit(10, 2, 0)).isFalse();
    assertThat(failures()).hasSize(2).first().asString().startsWith("dead-share: 2 of 10");
  }

  @Test
  void aFailureIsForgottenOnceItWasPublishedByForce() {
    limits = new Pipeline.Publish(0.0, Map.of(), null, null, 1);
    assertThat(commit(10, 1, 0)).isFalse();
    isHolding = false;
    assertThat(commit(0, 0, 0)).isTrue();
  }

  @Test
  void aFailureOutlastsItsCheck() {
    limits = new Pipeline.Publish(0.0, Map.of(), null, null, 1);
    assertThat(commit(10, 1, 0)).isFalse();
    limits = new Pipeline.Publish(null, Map.of(), null, null, 1);
    assertThat(commit(10, 0, 0)).isFalse();
  }

  @Test
  void aFewRecordsWaitToBeJudgedTogether() {
    limits = new Pipeline.Publish(0.1, Map.of(), null, null, 20);
    assertThat(commit(2, 1, 0)).isFalse();
    assertThat(failures()).isEmpty();
    assertThat(commit(18, 1, 0)).isTrue();
    assertThat(commit(19, 3, 0)).isFalse();
    assertThat(commit(1, 0, 0)).isFalse();
    assertThat(failures()).singleElement().asString().contains("3 of 20");
  }

  @Test
  void staleDataIsPublishedWithTheFreshDataAfterIt() {
    limits = new Pipeline.Publish(null, Map.of(), null, Duration.ofMinutes(5), 1);
    now = START.plus(Duration.ofHours(1));
    assertThat(commit(10, 0, 0)).isFalse();
    assertThat(commit(0, 0, 0)).as("a commit without records").isFalse();
    eventTime = now.minus(Duration.ofMinutes(5));
    assertThat(commit(10, 0, 0)).isTrue();
    now = now.plus(Duration.ofHours(1));
    assertThat(commit(0, 0, 0)).as("a quiet stream").isTrue();
  }

  @ParameterizedTest
  @CsvSource({"100, 1, true", "6000, 60, true", "49, 1, false", "301, 1, false", "100, 60, false"})
  void theRowCountGoesByEventTime(int records, int minutes, boolean passes) {
    limits = new Pipeline.Publish(null, Map.of(), new Pipeline.RowCount(0.5, 3), null, 1);
    for (int usual : List.of(100_000, 100, 7, 110, 100)) {
      eventTime = eventTime.plusSeconds(60);
      assertThat(commit(usual, 0, 0)).isTrue();
    }
    eventTime = eventTime.plus(Duration.ofMinutes(minutes));
    assertThat(commit(records, 0, 0)).isEqualTo(passes);
  }

  private boolean commit(long read, long dead, long nulls) {
    Progress before = live;
    live =
        live.after(
            new Advance(
                Map.of(),
                List.of(),
                Map.of(Counts.READ, read, Counts.DEAD, dead, Counts.ACCEPTED, read - dead),
                List.of(),
                Map.of("event-time.t", Map.of(0, eventTime.toEpochMilli())),
                Map.of()),
            eventTime);
    Gate.Verdict verdict =
        new PublishChecks(limits, List.of("t"))
            .judge(new Commit(before, live, notes, isHolding, read - dead, nulls), now);
    notes = Progress.NONE.after(Advance.ofNotes(verdict.notes()), null).notes();
    isHolding = !verdict.publishes();
    return verdict.publishes();
  }

  private List<String> failures() {
    return CheckResult.in(notes).stream()
        .filter(finding -> !finding.passed())
        .map(finding -> finding.title() + ": " + finding.text())
        .toList();
  }

  private record Commit(
      Progress earlier,
      Progress later,
      Map<String, String> notes,
      boolean isBehindOthers,
      long rows,
      long nulls)
      implements Gate.Candidate {
    @Override
    public Progress before(String job) {
      return earlier;
    }

    @Override
    public Progress after(String job) {
      return later;
    }

    @Override
    public long nullsIn(String column) {
      return nulls;
    }
  }
}
