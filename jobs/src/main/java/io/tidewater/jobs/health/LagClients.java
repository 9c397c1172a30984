package io.tidewater.jobs.health;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.sinks.progress.Progress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Keeps the clients of one {@link LagQuery} for the next. After a close it connects anew. */
final class LagClients implements AutoCloseable {
  private final KafkaAccess kafka;
  private @Nullable Admin admin;
  private @Nullable Consumer<byte[], byte[]> consumer;

  LagClients(KafkaAccess kafka) {
    this.kafka = kafka;
  }

  ConsumerLag ask(List<String> topics, Pipeline.Start start, Progress live, Duration patience)
      throws InterruptedException {
    try {
      if (admin == null) {
        admin = kafka.admin();
      }
      if (consumer == null) {
        consumer = new KafkaConsumer<>(LagQuery.consumerProperties(kafka));
      }
      return new LagQuery(kafka, admin, consumer, patience).run(topics, start, live);
    } catch (TimeoutException e) {
      throw new TopicException(
          "%s did not answer in %s seconds.".formatted(kafka, patience.toSeconds()), e);
    } catch (ExecutionException | KafkaException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new TopicException("%s cannot be asked: %s".formatted(kafka, cause.getMessage()), e);
    }
  }

  @Override
  public void close() {
    // An interrupt would make the clients throw before they have ended their threads.
    boolean wasInterrupted = Thread.interrupted();
    try {
      if (admin != null) {
        admin.close(Duration.ZERO);
      }
      if (consumer != null) {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
      }
    } finally {
      admin = null;
      consumer = null;
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
