package io.tidewater.operators.side.internal;

import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.operators.kafka.TopicReader.Span;
import io.tidewater.operators.side.internal.MoveMark.Kind;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the records of a side topic's partition, while jobs write and read it. It appends a copy
 * of each, and then trims the partition up to the first copy.
 *
 * <p>The trim is the one step that changes what a {@link SideConsumer} reads. A crash before it
 * leaves copies that every reader passes over, and that the next rewrite trims away.
 */
public final class TopicRewrite implements AutoCloseable {
  private static final List<String> CODECS = List.of("none", "gzip", "zstd");

  /** A larger record may fit only when it is compressed, so it is sent on its own. */
  private static final int SMALL_BYTES = 8 << 10;

  /** Gives each record's replacement. */
  public interface Edit {
    /** Only its key, value and headers count. Null keeps the record as it is. */
    @Nullable ProducerRecord<byte[], byte[]> replace(ConsumerRecord<byte[], byte[]> record)
        throws IOException;
  }

  private final KafkaAccess kafka;
  private final TopicPartition partition;
  private final Admin admin;
  private final Map<String, Producer<byte[], byte[]>> producersByCodec = new HashMap<>();
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

  private TopicRewrite(KafkaAccess kafka, TopicPartition partition) {
    this.kafka = kafka;
    this.partition = partition;
    this.admin = kafka.admin();
  }

  /**
   * Rewrites a partition. False if something else trimmed it meanwhile, and so this did not.
   *
   * @throws TopicException if Kafka refuses a step. No record is lost
   */
  public static boolean run(KafkaAccess kafka, TopicPartition partition, Edit edit)
      throws IOException {
    try (var rewrite = new TopicRewrite(kafka, partition)) {
      return rewrite.run(edit);
    }
  }

  @Override
  public void close() {
    producersByCodec.values().forEach(producer -> producer.close(Duration.ZERO));
    admin.close(Duration.ZERO);
  }

  private boolean run(Edit edit) throws IOException {
    long start = start();
    // This trims nothing, and shows whether it is allowed before any copy is made.
    trim(start);
    long from;
    try (var consumer = new SideConsumer(kafka.consumerProperties(), Set.of(partition.topic()))) {
      from = consumer.beginningOffsets(List.of(partition)).getOrDefault(partition, start);
    }
    long cut = append(MoveMark.beginning(from));
    AtomicLong copies = new AtomicLong();
    SideConsumer.read(
        kafka,
        partition.topic(),
        only(new Span(from, cut)),
        record -> {
          send(copyOf(record, edit.replace(record), cut));
          copies.incrementAndGet();
        });
    flush();
    long end = append(MoveMark.end(cut));
    // Another rewrite may have replaced a record that this one has copied as it was.
    if (start() != start) {
      return false;
    }
    if (copiesInOrder(cut, end) != copies.get()) {
      throw new TopicException(
          "Kafka does not have all copies of the records of %s in their order, so nothing was trimmed"
              .formatted(partition),
          null);
    }
    trim(cut);
    return true;
  }

  private ProducerRecord<byte[], byte[]> copyOf(
      ConsumerRecord<byte[], byte[]> record,
      @Nullable ProducerRecord<byte[], byte[]> replacement,
      long cut) {
    return new ProducerRecord<>(
        partition.topic(),
        partition.partition(),
        record.timestamp() < 0 ? null : record.timestamp(),
        replacement == null ? record.key() : replacement.key(),
        replacement == null ? record.value() : replacement.value(),
        new RecordHeaders(
                (replacement == null ? record.headers() : replacement.headers()).toArray())
            .add(MoveMark.copy(cut, record.offset())));
  }

  /** As a reader will take them: one that was sent again counts once. */
  private long copiesInOrder(long cut, long end) throws IOException {
    AtomicLong count = new AtomicLong();
    AtomicLong last = new AtomicLong(-1);
    TopicReader.read(
        kafka,
        partition.topic(),
        only(new Span(cut, end)),
        record -> {
          MoveMark mark = MoveMark.of(record);
          if (mark != null && mark.is(Kind.COPY, cut) && mark.offset() > last.get()) {
            last.set(mark.offset());
            count.incrementAndGet();
          }
        });
    return count.get();
  }

  private TopicReader.Choice only(Span span) {
    return (number, held) ->
        number == partition.partition() ? span : new Span(held.to(), held.to());
  }

  private long append(Header mark) {
    var record =
        new ProducerRecord<byte[], byte[]>(
            partition.topic(), partition.partition(), null, null, List.of(mark));
    return await(producer(CODECS.get(0)).send(record)).offset();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  private void send(ProducerRecord<byte[], byte[]> copy) {
    if (length(copy.key()) + length(copy.value()) < SMALL_BYTES) {
      producer(CODECS.get(0)).send(copy, (unused, refusal) -> failure.compareAndSet(null, refusal));
      return;
    }
    flush();
    for (int i = 0; ; i++) {
      try {
        await(producer(CODECS.get(i)).send(copy));
        return;
      } catch (TopicException e) {
        if (!(e.getCause() instanceof RecordTooLargeException) || i == CODECS.size() - 1) {
          throw e;
        }
      }
    }
  }

  private void flush() {
    producer(CODECS.get(0)).flush();
    Exception refusal = failure.get();
    if (refusal != null) {
      throw refused(refusal);
    }
  }

  private Producer<byte[], byte[]> producer(String codec) {
    return producersByCodec.computeIfAbsent(
        codec,
        unused -> {
          Properties properties = kafka.producerProperties();
          properties.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, codec);
          properties.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, "false");
          // A retry may then repeat copies, but cannot change their order.
          properties.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, "1");
          return new KafkaProducer<>(properties);
        });
  }

  private long start() {
    return await(
            admin.listOffsets(Map.of(partition, OffsetSpec.earliest())).partitionResult(partition))
        .offset();
  }

  private void trim(long offset) {
    await(admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(offset))).all());
  }

  private <T> T await(Future<T> answer) {
    try {
      return answer.get();
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      throw refused(e.getCause() == null ? e : e.getCause());
    }
  }

  private TopicException refused(Throwable cause) {
    String remedy =
        cause instanceof AuthorizationException
            ? " Grant Read, Write and Delete on the topic."
            : cause instanceof RecordTooLargeException ? " Raise its max.message.bytes." : "";
    return new TopicException(
        "Could not rewrite " + partition + ": " + cause.getMessage() + remedy, cause);
  }

  private static int length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }
}
