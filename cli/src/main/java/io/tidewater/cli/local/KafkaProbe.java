package io.tidewater.cli.local;

import io.tidewater.cli.broker.BrokerLease;
import io.tidewater.cli.broker.SharedBroker;
import io.tidewater.jobs.health.ConsumerLag;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.sinks.progress.Progress;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** A short look at Kafka, for commands that do their work without it. */
public final class KafkaProbe {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private KafkaProbe() {}

  /** Empty if the embedded broker is not up, or if Kafka gives no answer, which is then noted. */
  public static Optional<ConsumerLag> at(OpenPipeline open, Progress live, Invocation invocation)
      throws IOException, InterruptedException {
    Pipeline pipeline = open.pipeline();
    if (!pipeline.source().brokers().isEmpty()) {
      return ask(pipeline, live, pipeline.source().brokers(), invocation);
    }
    Optional<BrokerLease> loan =
        new SharedBroker(invocation.home(), invocation.terminal()).borrowIfUp();
    if (loan.isEmpty()) {
      return Optional.empty();
    }
    try (BrokerLease lease = loan.get()) {
      return ask(pipeline, live, lease.address(), invocation);
    }
  }

  private static Optional<ConsumerLag> ask(
      Pipeline pipeline, Progress live, String brokers, Invocation invocation)
      throws InterruptedException {
    try {
      var kafka = new KafkaAccess(brokers, pipeline.source().properties());
      return Optional.of(ConsumerLag.ask(pipeline, live, kafka, PATIENCE));
    } catch (TopicException e) {
      invocation.terminal().note("Lag and retention are unknown. " + e.getMessage());
      return Optional.empty();
    }
  }
}
