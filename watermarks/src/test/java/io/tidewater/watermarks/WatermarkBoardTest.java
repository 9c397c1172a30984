package io.tidewater.watermarks;

import static io.tidewater.watermarks.WatermarkPolicy.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The bound is 10, a partition is idle after 100, and the drift may be 50. */
class WatermarkBoardTest {
  private static final Duration BOUND = Duration.ofMillis(10);
  private static final Duration IDLE_AFTER = Duration.ofMillis(100);
  private static final WatermarkPolicy PLAIN = new WatermarkPolicy(BOUND, IDLE_AFTER);

  private WatermarkBoard board = new WatermarkBoard(PLAIN, NONE, new Disorder());

  @Test
  void followsTheSlowestPartitionOnceEachHasHadAnEvent() {
    board.update("a", 1, 500, 0);
    board.update("b", 0, NONE, 0);
    assertThat(board.watermark()).isEqualTo(NONE);

    board.update("b", 1, -300, 0);
    check(0, 1, 1);

    assertThat(board.watermark()).isEqualTo(-310);
    assertThat(board.summary().heldBackBy()).isEqualTo("b");
    assertThat(board.lowestAmong("a"::equals)).isEqualTo(490);
    assertThat(board.highest()).isEqualTo(500);
  }

  @Test
  void anEmptyPartitionHoldsNothingBackButAnUnreadOneDoes() {
    board.update("a", 1, 500, 0);
    board.update("b", 0, NONE, 0);
    check(0, 1, 1);
    assertThat(board.watermark()).isEqualTo(NONE);

    check(0, 1, 0);

    assertThat(board.watermark()).isEqualTo(490);
    assertThat(board.summary().idle()).containsExactly("b");
  }

  @Test
  void aQuietPartitionLetsGoAfterItsTimeAndCannotTakeTimeBackWhenItWakes() {
    board.update("b", 1, 300, 0);
    board.update("a", 1, 500, 50);
    check(99, 1, 1);
    assertThat(board.watermark()).isEqualTo(290);

    board.update("b", 1, 300, 99);
    check(100, 1, 1);
    assertThat(board.watermark()).isEqualTo(490);
    assertThat(board.summary().idle()).containsExactly("b");

    board.update("b", 2, 310, 110);
    board.update("a", 2, 900, 110);
    check(120, 2, 2);
    assertThat(board.watermark()).isEqualTo(490);
    assertThat(board.summary().idle()).isEmpty();
    assertThat(board.summary().heldBackBy()).isEqualTo("b");
  }

  @Test
  void aPartitionWithABacklogOrAnUnknownEndIsNeverIdle() {
    board.update("a", 1, 500, 0);
    board.update("b", 1, 300, 0);

    check(1_000_000, 1, 2);
    assertThat(board.summary().idle()).containsExactly("a");
    board.finishCheck(board.beginCheck(2_000_000), Map.of("a", 1L));

    assertThat(board.summary().idle()).containsExactly("a");
    assertThat(board.watermark()).isEqualTo(290);
    assertThat(board.isCaughtUp()).isFalse();
  }

  @Test
  void whatIsReadWhileTheBrokerAnswersIsNotPassedOver() {
    board.update("a", 1, 500, 0);
    board.update("b", 1, 300, 0);
    WatermarkBoard.Check check = board.beginCheck(100);
    board.update("a", 2, 900, 101);

    // By now b may have a record that this answer does not show.
    board.finishCheck(check, Map.of("a", 2L, "b", 1L));

    assertThat(board.watermark()).isEqualTo(490);
  }

  @Test
  void whenAllAreIdleTimeStopsAtTheFurthest() {
    board.update("a", 1, 500, 0);
    board.update("b", 1, 300, 0);

    check(1_000_000, 1, 1);

    assertThat(board.watermark()).isEqualTo(490);
    assertThat(board.summary().heldBackBy()).isNull();
    assertThat(board.isCaughtUp()).isTrue();
  }

  @Test
  void followsTheClockOnlyWhileAllAreIdleAndOnlyAsFarAsTheBrokerWasAsked() {
    board =
        new WatermarkBoard(
            new WatermarkPolicy(BOUND, IDLE_AFTER, true, null), NONE, new Disorder());
    board.update("a", 0, NONE, 1000);
    board.update("b", 0, NONE, 1000);
    check(1099, 0, 0);
    assertThat(board.watermark()).as("just started").isEqualTo(NONE);

    board.update("a", 1, 500, 1100);
    check(1199, 1, 0);
    assertThat(board.watermark()).as("one is busy").isEqualTo(490);
    check(2000, 2, 0);
    assertThat(board.watermark()).as("one has a backlog").isEqualTo(490);

    board.update("a", 2, 500, 2000);
    check(3000, 2, 0);
    var unused = board.beginCheck(9000);
    assertThat(board.watermark()).isEqualTo(2990);
  }

  @Test
  void goesOnFromTheWatermarkThatWasReached() {
    board = new WatermarkBoard(PLAIN, 700, new Disorder());
    assertThat(board.watermark()).isEqualTo(700);
    board.update("a", 1, 500, 0);
    board.advanceTo(600);
    assertThat(board.watermark()).isEqualTo(700);

    board.update("a", 2, 800, 0);

    assertThat(board.watermark()).isEqualTo(790);
  }

  @Test
  void onlyPartitionsWithABacklogAreWaitedFor() {
    var aligned = new WatermarkPolicy(BOUND, IDLE_AFTER, false, Duration.ofMillis(50));
    board = new WatermarkBoard(aligned, NONE, new Disorder());
    board.update("a", 1, 500, 0);
    board.update("b", 1, 300, 0);

    check(0, 9, 9);
    assertThat(board.readLimit()).isEqualTo(350);
    check(0, 9, 1);
    assertThat(board.readLimit()).isEqualTo(550);
    check(0, 1, 1);
    assertThat(board.readLimit()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void aPartitionThatOnlyCarriesOtherRecordsTurnsIdleOnceItReachesTheEndThatWasFound() {
    board.update("a", 1, 500, 150);
    board.update("b", 1, 300, 0);
    check(200, 1, 9);
    board.passOver("b", 8);
    board.reviewLastCheck();
    assertThat(board.watermark()).isEqualTo(290);

    board.passOver("b", 12);
    board.reviewLastCheck();

    assertThat(board.watermark()).isEqualTo(490);
  }

  @Test
  void aPartitionThatHadAnEventOnTheWayToThatEndIsNotIdle() {
    board.update("a", 1, 500, 150);
    board.update("b", 1, NONE, 0);
    check(200, 1, 9);

    board.update("b", 5, 300, 0);
    board.passOver("b", 12);
    board.reviewLastCheck();

    assertThat(board.watermark()).isEqualTo(290);
  }

  private void check(long now, long endOfA, long endOfB) {
    board.finishCheck(board.beginCheck(now), Map.of("a", endOfA, "b", endOfB));
  }
}
