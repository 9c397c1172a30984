package io.tidewater.operators.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class HeartbeatTest {
  @Test
  void version1IsStableAndOtherMetadataIsNoHeartbeat() {
    Instant at = Instant.parse("2026-03-02T10:00:00Z");
    assertThat(new Heartbeat(at, false).toMetadata())
        .isEqualTo("tidewater:1:1772445600000:continuous");
    assertThat(Heartbeat.parse("tidewater:1:1772445600000:catch-up"))
        .contains(new Heartbeat(at, true));
    assertThat(Heartbeat.parse("tidewater:2:1772445600000:catch-up")).isEmpty();
    assertThat(Heartbeat.parse("")).isEmpty();
  }
}
