package io.tidewater.operators.internal.deadletters;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.decode.KafkaRecord;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeadLetterLogTest {
  private final List<String> lines = new ArrayList<>();
  private long now;
  private final DeadLetterLog log =
      new DeadLetterLog(ReasonSummary.withoutNames(), lines::add, () -> now);

  @Test
  void aFloodGivesTenLinesAMinuteAndTheCountOfTheRest() {
    add(1_000);
    now += DeadLetterLog.PERIOD.toNanos() - 1;
    add(1);
    log.reportIfDue();
    assertThat(lines)
        .hasSize(10)
        .startsWith("Dead letter at topic orders, partition 3, offset 0: expected a long");

    now++;
    log.reportIfDue();
    assertThat(lines).hasSize(11).endsWith("Dead letters not logged in the last minute: 991");

    add(12);
    log.close();
    assertThat(lines).hasSize(22).endsWith("Dead letters not logged in the last minute: 2");
  }

  @Test
  void nothingIsCountedIfAllWereLogged() {
    add(10);
    log.close();
    assertThat(lines).hasSize(10).allMatch(line -> line.startsWith("Dead letter at"));
  }

  private void add(int letters) {
    for (int offset = 0; offset < letters; offset++) {
      log.add(
          new KafkaRecord("orders", 3, offset, 0, 0, null, null), "expected a long, found \"ann\"");
    }
  }
}
