package io.tidewater.watermarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FutureGuardTest {
  private static final Clock AT_1000 = Clock.fixed(Instant.ofEpochMilli(1000), ZoneOffset.UTC);

  @ParameterizedTest
  @CsvSource({
    "1100, -1, false",
    "1101, -1, true",
    "600, 500, false",
    "601, 500, true",
    "101, 0, true",
    "1100, 9000, false",
    "1101, 9000, true",
    "-9223372036854775808, 500, false",
    "9223372036854775807, 500, true"
  })
  void measuresFromTheEarlierOfKafkaAndTheClock(long event, long kafka, boolean refused) {
    assertThat(new FutureGuard(Duration.ofMillis(100), AT_1000).refuses(event, kafka))
        .isEqualTo(refused);
  }

  @Test
  void anEndlessAllowanceRefusesNothing() {
    assertThat(new FutureGuard(ChronoUnit.FOREVER.getDuration()).refuses(Long.MAX_VALUE, 0))
        .isFalse();
  }

  @Test
  void refusesANegativeAllowance() {
    assertThatIllegalArgumentException().isThrownBy(() -> new FutureGuard(Duration.ofMillis(-1)));
  }

  @Test
  void travelsWithAJob() throws Exception {
    FutureGuard copy = InstantiationUtil.clone(new FutureGuard(Duration.ofHours(1)));

    assertThat(copy.maxFuture()).isEqualTo(Duration.ofHours(1));
    assertThat(copy.refuses(Long.MAX_VALUE, -1)).isTrue();
  }
}
