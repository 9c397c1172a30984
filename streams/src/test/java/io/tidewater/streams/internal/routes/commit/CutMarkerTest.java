package io.tidewater.streams.internal.routes.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.Progress.LastBatch;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.internal.routes.commit.CutMarker.Standing;
import io.tidewater.streams.progress.Cut;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Each table has batch 1 of the run "old", and would get batch 2 of the run "new". */
class CutMarkerTest {
  private static final Set<Integer> TWO = Set.of(1, 2);
  private static final LastBatch HAD = new LastBatch("old", 1, Map.of());
  private static final LastBatch NEXT = new LastBatch("new", 2, Map.of());

  private final CutMarker marker = new CutMarker();

  @Test
  void theDigestIsOfTheBatchesAfterTheCommitsAndOfNoOthersWithTheirNumbers() {
    String digest = digestOf(table("a", "t", 5), table("b", "t", 5));

    assertThat(digest).isEqualTo(Cut.digestOf(Map.of("a", NEXT, "b", HAD)));
    var afterCrash = new LastBatch("later", 2, Map.of());
    assertThat(digest).isNotEqualTo(Cut.digestOf(Map.of("a", afterCrash, "b", HAD)));
  }

  @Test
  void thereIsNoDigestUnlessAllAreKnownToBeLevel() {
    assertThat(digestOf(table("a", "t", 5), table("b", "other", 4))).isNotEmpty();
    assertThat(digestOf(table("a", "t", 5), table("b", "t", 4))).isEmpty();
    assertThat(digestOf(table("a", "t", 5))).as("b is still committing").isEmpty();
    var notBegun = new Standing("b", Progress.NONE.in(HAD), NEXT, Map.of());
    assertThat(digestOf(table("a", "t", 5), notBegun)).isEmpty();
  }

  @Test
  void oneTableCommitsToSayThatAllHaveComeLevel() {
    List<Standing> level = List.of(table("a", "t", 5), table("b", "t", 5));
    Set<String> committing = new HashSet<>();

    var unused = marker.mark(TWO, level, committing, true, false);
    assertThat(committing).as("more tables may be about to open").isEmpty();
    unused = marker.mark(TWO, level, committing, false, false);
    assertThat(committing).as("a table is stopped").isEmpty();
    Cut cut = marker.mark(TWO, level, committing, true, false);

    assertThat(committing).hasSize(1);
    assertThat(cut.digest()).isNotEmpty();
  }

  @Test
  void itsTimeRisesPastAnEarlierRunsWhateverTheClockSays() {
    var earlier = new Cut(Long.MAX_VALUE / 2, "");
    Progress noted = Progress.NONE.after(Advance.ofNotes(Map.of(Cut.NOTE, earlier.text())), null);
    var table = new Standing("a", noted.in(HAD), NEXT, Map.of());

    assertThat(marker.mark(Set.of(1), List.of(table), Set.of("a"), true, false).at())
        .isEqualTo(earlier.at() + 1);
  }

  private String digestOf(Standing... ready) {
    return marker.mark(TWO, List.of(ready), Set.of("a"), true, false).digest();
  }

  private static Standing table(String name, String topic, long offset) {
    var position = new TopicPosition("id", 0, Map.of(0, offset));
    return new Standing(name, Progress.NONE.in(HAD), NEXT, Map.of(topic, position));
  }
}
