package io.tidewater.operators.source;

import static io.tidewater.watermarks.WatermarkPolicy.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.kafka.LogTruncations;
import io.tidewater.operators.kafka.TopicIds;
import io.tidewater.operators.source.SourceSettings.Continuity;
import io.tidewater.operators.source.TopicMetadata.Bounds;
import io.tidewater.operators.source.internal.PartitionSplit;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class StartPlannerTest {
  private static final long TABLE_HIGHEST = 500;

  private final Map<String, TopicMetadata> brokers = new HashMap<>();
  private List<PartitionSplit> state = List.of();
  private ResumePoint table = ResumePoint.NONE;
  private boolean orderedByOffset;
  private Map<TopicPartition, Optional<OffsetAndMetadata>> truncations = Map.of();
  private Map<TopicPartition, OffsetAndMetadata> checked = Map.of();

  @Test
  void aNewJobBeginsWhereItWasToldTo() {
    orderedByOffset = true;
    brokersHave("b", "id-b", new Bounds(0, 4, 4));
    brokersHave("a", "id", new Bounds(2, 9, 5), new Bounds(0, 0, 0));

    assertThat(plan())
        .containsExactly(
            split(0, 0, 5, NONE),
            split(0, 1, 0, NONE),
            new PartitionSplit("b", "id-b", 0, 0, 4, NONE, NONE));
  }

  @Test
  void theTableAloneIsEnoughAndOverridesTheStart() {
    tableIsAt(3, Map.of(0, 2L, 1, 9L));
    brokersHave("a", "id", new Bounds(2, 9, 7), new Bounds(2, 9, 7));

    assertThat(plan())
        .containsExactly(split(3, 0, 2, TABLE_HIGHEST), split(3, 1, 9, TABLE_HIGHEST));
  }

  @Test
  void eachPartitionTakesItsFurthestOffset() {
    state = List.of(split(0, 0, 0, NONE), split(0, 0, 6, 100), split(0, 1, 1, 900));
    tableIsAt(0, Map.of(0, 4L, 1, 4L));
    brokersHave("a", "id", upTo(9), upTo(9));

    assertThat(plan()).containsExactly(split(0, 0, 6, TABLE_HIGHEST), split(0, 1, 4, 900));
  }

  @Test
  void everyPartitionStartsFromTheHighestWatermarkButKeepsItsOwnEventTime() {
    state = List.of(new PartitionSplit("a", "id", 0, 0, 4, 90, 70));
    table = new ResumePoint(Map.of("a", new TopicOffsets("id", 0, Map.of(0, 4L, 1, 4L))), 60);
    brokersHave("a", "id", upTo(9), upTo(9));

    assertThat(plan())
        .containsExactly(
            new PartitionSplit("a", "id", 0, 0, 4, 90, 70),
            new PartitionSplit("a", "id", 0, 1, 4, NONE, 70));
    state = List.of();
    assertThat(plan()).allMatch(split -> split.watermark() == 60);
  }

  @Test
  void stateFromAnEarlierEpochIsDropped() {
    state =
        List.of(
            new PartitionSplit("a", "old", 0, 0, 80, 900, NONE),
            new PartitionSplit("a", "old", 0, 1, 80, 900, NONE));
    tableIsAt(1, Map.of(0, 4L));
    brokersHave("a", "id", upTo(9));

    assertThat(plan()).containsExactly(split(1, 0, 4, TABLE_HIGHEST));
  }

  @Test
  void stateFromALaterEpochThanTheTablesWins() {
    state = List.of(split(1, 0, 2, 900));
    tableIsAt(0, Map.of(0, 80L, 1, 80L));
    brokersHave("a", "id", upTo(9));

    assertThat(plan()).containsExactly(split(1, 0, 2, 900));
  }

  @Test
  void expiredOffsetsAreNamedOrLeftForTheReaderToReport() {
    tableIsAt(0, Map.of(0, 4L));
    brokersHave("a", "id", new Bounds(7, 9, 7));

    assertStops("offsets 4 to 6 of a-0");
    assertThat(planSkipping()).containsExactly(split(0, 0, 4, TABLE_HIGHEST));
  }

  @Test
  void aRecreatedTopicIsReadFromItsEarliestInANewEpoch() {
    table = new ResumePoint(Map.of("a", new TopicOffsets("old", 2, Map.of(0, 4L, 1, 4L))), 70);
    brokersHave("a", "id", new Bounds(1, 9, 9));

    assertStops("Topic a was deleted and recreated");
    assertThat(planSkipping()).containsExactly(new PartitionSplit("a", "id", 3, 0, 1, NONE, 70));
  }

  @Test
  void anOffsetPastTheEndRaisesTheEpochOfTheWholeTopic() {
    tableIsAt(0, Map.of(0, 10L, 1, 3L));
    brokersHave("a", "id", upTo(9), upTo(9));

    assertStops("offset 10 of a-0, which is past its end");
    assertThat(planSkipping())
        .containsExactly(split(1, 0, 9, TABLE_HIGHEST), split(1, 1, 3, TABLE_HIGHEST));
  }

  @Test
  void anAddedPartitionIsReadFromZero() {
    tableIsAt(0, Map.of(0, 4L));
    brokersHave("a", "id", upTo(9), new Bounds(0, 9, 9));

    assertThat(plan()).containsExactly(split(0, 0, 4, TABLE_HIGHEST), split(0, 1, 0, NONE));
  }

  @Test
  void anAddedPartitionThatHasLostRecordsIsABreak() {
    tableIsAt(0, Map.of(0, 4L));
    brokersHave("a", "id", upTo(9), new Bounds(3, 9, 3));

    assertStops("offsets 0 to 2 of a-1");
  }

  @Test
  void anAddedPartitionBreaksOffsetOrder() {
    orderedByOffset = true;
    tableIsAt(0, Map.of(0, 4L));
    brokersHave("a", "id", upTo(9));
    assertThat(plan()).containsExactly(split(0, 0, 4, TABLE_HIGHEST));

    brokersHave("a", "id", upTo(9), upTo(9));

    assertStops("from 1 to 2 partitions");
    assertThat(planSkipping()).containsExactly(split(1, 0, 4, TABLE_HIGHEST), split(1, 1, 0, NONE));
  }

  @Test
  void anAddedTopicIsReadFromItsEarliestAndARemovedOneNotAtAll() {
    tableIsAt(0, Map.of(0, 4L));
    brokersHave("b", "id-b", new Bounds(2, 9, 9));

    assertThat(plan()).containsExactly(new PartitionSplit("b", "id-b", 0, 0, 2, NONE, NONE));
  }

  @Test
  void anAddedTopicBreaksOffsetOrderAndGetsAnEpochAboveAllOthers() {
    orderedByOffset = true;
    tableIsAt(4, Map.of(0, 4L));
    brokersHave("a", "id", upTo(9));
    brokersHave("b", "id-b", upTo(9));

    assertStops("Topic b is new");
    assertThat(planSkipping())
        .containsExactly(
            split(4, 0, 4, TABLE_HIGHEST), new PartitionSplit("b", "id-b", 5, 0, 0, NONE, NONE));
  }

  @Test
  void givenOffsetsHoldForEachTopicThatTheJobHasNotRead() {
    tableIsAt(0, Map.of(0, 4L));
    brokersHave("a", "id", upTo(9));
    brokersHave("b", "id-b", upTo(9));
    Start start = new Start.Offsets(Map.of("a", Map.of(0, 1L), "b", Map.of(0, 7L)));

    assertThat(planWith(new Continuity(() -> table, start, false, false)))
        .extracting(PartitionSplit::offset)
        .containsExactly(4L, 7L);
  }

  @Test
  void aTruncatedLogIsReadFromWhereItPartsInANewEpoch() {
    state = List.of(split(0, 0, 6, NONE).inLeaderEpoch(2), split(0, 1, 3, NONE).inLeaderEpoch(7));
    brokersHave("a", "id", upTo(9), upTo(9));
    truncations = Map.of(new TopicPartition("a", 0), Optional.of(LogTruncations.place(4, 1)));

    assertStops("lost offsets 4 to 5");
    assertThat(checked).containsEntry(new TopicPartition("a", 0), LogTruncations.place(6, 2));
    assertThat(planSkipping())
        .containsExactly(
            split(1, 0, 4, NONE).inLeaderEpoch(1), split(1, 1, 3, NONE).inLeaderEpoch(7));
  }

  @Test
  void aLogThatPartsAtAnUnknownPlaceIsReadAgain() {
    state = List.of(split(0, 0, 6, NONE).inLeaderEpoch(2));
    brokersHave("a", "id", new Bounds(1, 9, 9));
    truncations = Map.of(new TopicPartition("a", 0), Optional.empty());

    assertStops("from its oldest record");
    assertThat(planSkipping()).containsExactly(split(1, 0, 1, NONE));
  }

  @Test
  void aTopicThatGainsAnIdIsTheSameAndIsKnownByItFromThenOn() {
    state = List.of(new PartitionSplit("a", TopicIds.NONE, 0, 0, 6, TABLE_HIGHEST, NONE));
    brokersHave("a", "id", upTo(9));
    assertThat(plan()).containsExactly(split(0, 0, 6, TABLE_HIGHEST));

    tableIsAt(0, Map.of(0, 4L));
    brokersHave("a", "another", upTo(9));
    assertStops("recreated");
  }

  @Test
  void aTopicMayGainAnIdUnderARunningJobButNotChangeIt() {
    var outline = new TopicMetadata.Outline("id", 1);

    outline.requireToContinue("a", new TopicOffsets(TopicIds.NONE, 0, Map.of(0, 4L)), true);
    assertThatThrownBy(
            () -> outline.requireToContinue("a", new TopicOffsets("old", 0, Map.of(0, 4L)), true))
        .rootCause()
        .hasMessageContaining("recreated");
  }

  @Test
  void manyBreaksAreCutShort() {
    tableIsAt(0, Map.of(0, 0L));
    brokers.put("a", new TopicMetadata("id", Collections.nCopies(25, new Bounds(1, 1, 1))));

    assertStops("of a-19, which the job has not read.\n(And 5 more.)");
  }

  private void assertStops(String why) {
    assertThatThrownBy(this::plan)
        .isInstanceOf(SourceStoppedException.class)
        .hasMessageContainingAll(why, "--skip-missing");
  }

  private List<PartitionSplit> plan() {
    return planWith(new Continuity(() -> table, new Start.Earliest(), orderedByOffset, false));
  }

  private List<PartitionSplit> planSkipping() {
    return planWith(new Continuity(() -> table, new Start.Earliest(), orderedByOffset, true));
  }

  private List<PartitionSplit> planWith(Continuity continuity) {
    try {
      return StartPlanner.plan(
          continuity,
          state,
          table,
          brokers,
          places -> {
            checked = places;
            return truncations;
          });
    } catch (ExecutionException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private void tableIsAt(int epoch, Map<Integer, Long> offsets) {
    Map<Integer, Long> highest = new HashMap<>();
    offsets.keySet().forEach(partition -> highest.put(partition, TABLE_HIGHEST));
    table =
        new ResumePoint(
            Map.of("a", new TopicOffsets("id", epoch, offsets)), NONE, Map.of("a", highest), "");
  }

  private void brokersHave(String topic, String id, Bounds... partitions) {
    brokers.put(topic, new TopicMetadata(id, List.of(partitions)));
  }

  private static Bounds upTo(long end) {
    return new Bounds(0, end, 0);
  }

  private static PartitionSplit split(int epoch, int partition, long offset, long highest) {
    return new PartitionSplit("a", "id", epoch, partition, offset, highest, NONE);
  }
}
