package io.tidewater.sinks.progress;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private static final String NO_ID = "AAAAAAAAAAAAAAAAAAAAAA";

  @Test
  void aTopicThatGainsAnIdIsTheSameAndIsKnownByItFromThenOn() {
    Progress before = Progress.NONE.after(reading(NO_ID, 0, 4), null);
    assertThat(before.misfit(reading("id", 4, 6))).isEmpty();

    Progress after = before.after(reading("id", 4, 6), null);
    assertThat(after.covers(before)).isTrue();
    assertThat(after.misfit(reading(NO_ID, 6, 7))).isEmpty();
    assertThat(after.misfit(reading("another", 6, 7)))
        .get()
        .asString()
        .contains("different topics");
  }

  private static Advance reading(String id, long from, long to) {
    return new Advance(
        Map.of("a", new TopicPosition(id, 0, Map.of(0, from))),
        List.of(new OffsetRange("a", 0, from, to)),
        Map.of(),
        List.of());
  }
}
