package io.tidewater.cli.status;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.KafkaProbe;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.jobs.health.ConsumerLag;
import io.tidewater.jobs.health.DeadLetterReasons;
import io.tidewater.jobs.health.LastHeartbeat;
import io.tidewater.jobs.progress.PipelineProgress;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The parts of the status that come from Kafka. A part that could not be read is null. */
public record KafkaStatus(
    @Nullable ConsumerLag lag,
    @Nullable LastHeartbeat heartbeat,
    @Nullable DeadLetterReasons reasons) {
  private static final KafkaStatus UNKNOWN = new KafkaStatus(null, null, null);

  /** Asks for each part separately, because each needs another permission. */
  public static KafkaStatus ask(OpenPipeline open, PipelineProgress progress, Invocation invocation)
      throws IOException, InterruptedException {
    try (KafkaProbe probe = KafkaProbe.open(open, invocation)) {
      ConsumerLag lag = probe.lag(progress.live()).orElse(null);
      if (lag == null) {
        // The other questions would only wait as long again.
        return UNKNOWN;
      }
      return new KafkaStatus(
          lag,
          probe
              .ask(
                  "The heartbeat is unknown.",
                  (kafka, patience) -> LastHeartbeat.ask(progress.pipeline(), kafka, patience))
              .orElse(null),
          probe
              .ask(
                  "The reasons of dead letters are unknown.",
                  (kafka, patience) -> DeadLetterReasons.ask(progress, kafka, patience))
              .orElse(null));
    }
  }
}
