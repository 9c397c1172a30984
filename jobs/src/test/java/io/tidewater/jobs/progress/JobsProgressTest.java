package io.tidewater.jobs.progress;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.internal.flow.ProgressRecorder;
import io.tidewater.streams.progress.Counts;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Backlogs of dead letters, from a table's progress alone. */
class JobsProgressTest {
  private static final String DEAD = "dead";

  @Test
  void aTopicOfOnesOwnGoesByOffsetsSoThatCopiesCount() {
    assertThat(backlog(live("id", 10, 6), replay("id", 7, 0))).isEqualTo(3);
  }

  @Test
  void aSharedTopicGoesByCounts() {
    assertThat(backlog(live("id", 100, 6), Progress.NONE)).isEqualTo(6);
    assertThat(backlog(live("id", 100, 6), replay("id", 50, 46))).isEqualTo(2);
  }

  @Test
  void copiesInASharedTopicNeverHideThatSomethingIsUnread() {
    assertThat(backlog(live("id", 100, 6), replay("id", 50, 40))).isOne();
    assertThat(backlog(live("id", 100, 6), replay("id", 100, 96))).isZero();
  }

  @Test
  void aTopicThatGainsAnIdIsNotReadAnew() {
    assertThat(backlog(live("id", 10, 10), replay(TopicIds.NONE, 7, 0))).isEqualTo(3);
    assertThat(backlog(live(TopicIds.NONE, 10, 10), replay("id", 7, 0))).isEqualTo(3);
    assertThat(backlog(live("id", 10, 10), replay("old", 7, 0))).isEqualTo(10);
  }

  @Test
  void topicsWithoutIdsDoNotShareTheirEnds() {
    Progress live =
        live(TopicIds.NONE, 2, 2)
            .after(
                ProgressRecorder.advanceOf(
                    new Reading.SideEnds("repair", TopicIds.NONE, Map.of(0, 9L))),
                null);

    assertThat(backlog(live, replay(TopicIds.NONE, 2, 0))).isZero();
  }

  private static long backlog(Progress live, Progress replay) {
    return new JobsProgress(live, Progress.NONE, replay, Progress.NONE).ofReplay(DEAD).backlog();
  }

  private static Progress live(String id, long end, long dead) {
    return Progress.NONE
        .after(ProgressRecorder.advanceOf(new Reading.SideEnds(DEAD, id, Map.of(0, end))), null)
        .after(new Advance(Map.of(), List.of(), Map.of(Counts.DEAD, dead), List.of()), null);
  }

  private static Progress replay(String id, long offset, long ofOthers) {
    return Progress.NONE.after(
        new Advance(
            Map.of(DEAD, new TopicPosition(id, 0, Map.of(0, offset))),
            List.of(),
            Map.of("pass-0.read", offset, "pass-0.ignored.other-pipeline", ofOthers),
            List.of()),
        null);
  }
}
