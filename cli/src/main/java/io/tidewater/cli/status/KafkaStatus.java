package io.tidewater.cli.status;

import io.tidewater.jobs.health.ConsumerLag;
import io.tidewater.jobs.health.DeadLetterReasons;
import io.tidewater.jobs.health.LastHeartbeat;
import org.jspecify.annotations.Nullable;

/** The parts of the status that come from Kafka. A part that could not be read is null. */
public record KafkaStatus(
    @Nullable ConsumerLag lag,
    @Nullable LastHeartbeat heartbeat,
    @Nullable DeadLetterReasons reasons) {
  public static final KafkaStatus UNKNOWN = new KafkaStatus(null, null, null);
}
