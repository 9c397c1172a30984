package io.tidewater.cli.local;

import io.tidewater.cli.broker.BrokerLease;
import io.tidewater.cli.broker.SharedBroker;
import io.tidewater.cli.status.KafkaStatus;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.health.ConsumerLag;
import io.tidewater.jobs.health.DeadLetterReasons;
import io.tidewater.jobs.health.LastHeartbeat;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.sinks.progress.Progress;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A quick, optional query of Kafka, for commands that also work without it. */
public final class KafkaProbe implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** Something to ask the brokers, which throws a {@link TopicException} if they do not answer. */
  public interface Question<T> {
    T ask(KafkaAccess kafka, Duration patience) throws InterruptedException;
  }

  private final PipelineSettings pipeline;
  private final Terminal terminal;
  private final @Nullable BrokerLease lease;

  private KafkaProbe(PipelineSettings pipeline, Terminal terminal, @Nullable BrokerLease lease) {
    this.pipeline = pipeline;
    this.terminal = terminal;
    this.lease = lease;
  }

  /** Uses the embedded broker only if it is already running. */
  public static KafkaProbe open(LocalPipeline open, Invocation invocation)
      throws IOException, InterruptedException {
    PipelineSettings pipeline = open.settings();
    return new KafkaProbe(
        pipeline,
        invocation.terminal(),
        pipeline.brokers().isEmpty()
            ? new SharedBroker(invocation.home(), invocation.terminal()).borrowIfUp().orElse(null)
            : null);
  }

  /** Asks only for the lag. */
  public static Optional<ConsumerLag> at(OpenPipeline open, Progress live, Invocation invocation)
      throws IOException, InterruptedException {
    try (KafkaProbe probe = open(open, invocation)) {
      return probe.lag(open.pipeline(), live);
    }
  }

  /** Empty if the embedded broker is not up. */
  String brokers() {
    return lease == null ? pipeline.brokers() : lease.address();
  }

  /** How far Kafka is ahead of this progress. */
  private Optional<ConsumerLag> lag(Pipeline table, Progress live) throws InterruptedException {
    return ask(
        "Lag and retention are unknown.",
        (kafka, patience) -> ConsumerLag.ask(table, live, kafka, patience));
  }

  /**
   * Empty if the embedded broker is not up, or if Kafka gives no answer.
   *
   * @param unknown the sentence to note, with the cause, if Kafka gives no answer
   */
  public <T> Optional<T> ask(String unknown, Question<T> question) throws InterruptedException {
    String brokers = brokers();
    if (brokers.isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          question.ask(new KafkaAccess(brokers, pipeline.connections()::kafka), PATIENCE));
    } catch (TopicException e) {
      terminal.note(unknown + " " + e.getMessage());
      return Optional.empty();
    }
  }

  /** Asks for each part separately, because each needs another permission. */
  public static KafkaStatus status(
      OpenPipeline open, PipelineProgress progress, Invocation invocation)
      throws IOException, InterruptedException {
    try (KafkaProbe probe = open(open, invocation)) {
      ConsumerLag lag = probe.lag(open.pipeline(), progress.live()).orElse(null);
      if (lag == null) {
        // The other questions would only wait as long again.
        return KafkaStatus.UNKNOWN;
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

  @Override
  public void close() {
    if (lease != null) {
      lease.close();
    }
  }
}
