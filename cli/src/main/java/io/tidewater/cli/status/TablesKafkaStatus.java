package io.tidewater.cli.status;

import io.tidewater.jobs.health.ConsumerLag;
import io.tidewater.jobs.health.DeadLetterReasons;
import io.tidewater.jobs.health.LastHeartbeat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What Kafka says of many tables. A part that could not be read is null.
 *
 * @param lags by table
 * @param reasons by table
 */
public record TablesKafkaStatus(
    @Nullable Map<String, ConsumerLag> lags,
    @Nullable LastHeartbeat heartbeat,
    Map<String, DeadLetterReasons> reasons,
    @Nullable Unrouted unrouted) {
  public static final TablesKafkaStatus UNKNOWN = new TablesKafkaStatus(null, null, Map.of(), null);

  /**
   * The dead letters that belong to no table. The count is exact if all of their topic was read.
   */
  public record Unrouted(long count, boolean isExact) {}

  /** Whether Kafka gave everything that a warning can depend on. */
  public boolean isComplete() {
    return lags != null && heartbeat != null && unrouted != null;
  }

  KafkaStatus of(String table) {
    return new KafkaStatus(lags == null ? null : lags.get(table), heartbeat, reasons.get(table));
  }
}
