package io.tidewater.jobs.health;

import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Keeps the Kafka clients of one query for the next. After a close it connects anew. */
public final class HealthClients implements AutoCloseable {
  private static final int FETCH_BYTES = 16 << 10;

  /** Some requests to the brokers. */
  interface Query<T> {
    T run(Deadline deadline) throws ExecutionException, InterruptedException, TimeoutException;
  }

  private final KafkaAccess kafka;
  private @Nullable Admin admin;
  private @Nullable Consumer<byte[], byte[]> consumer;

  public HealthClients(KafkaAccess kafka) {
    this.kafka = kafka;
  }

  Admin admin() {
    if (admin == null) {
      admin = kafka.admin();
    }
    return admin;
  }

  Consumer<byte[], byte[]> consumer() {
    if (consumer == null) {
      Properties properties = kafka.consumerProperties();
      properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
      properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "10");
      properties.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, String.valueOf(FETCH_BYTES));
      // Retention may overtake an offset while it is being looked at.
      properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
      consumer = new KafkaConsumer<>(properties);
    }
    return consumer;
  }

  /** Null if the topic does not exist. */
  @Nullable TopicDescription describe(String topic, Deadline deadline)
      throws ExecutionException, InterruptedException, TimeoutException {
    try {
      return deadline.await(admin().describeTopics(List.of(topic)).allTopicNames()).get(topic);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        return null;
      }
      throw e;
    }
  }

  public List<ConsumerLag> lags(List<TableOffsets> tables, Duration patience)
      throws InterruptedException {
    var unused = consumer();
    return ask(patience, deadline -> new LagQuery(kafka, this, deadline).run(tables));
  }

  /** Runs a query, and turns each way in which it can fail into a {@link TopicException}. */
  <T> T ask(Duration patience, Query<T> query) throws InterruptedException {
    try {
      // Creating the first client loads many classes, which is not the brokers' time.
      var unused = admin();
      return query.run(new Deadline(patience));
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
