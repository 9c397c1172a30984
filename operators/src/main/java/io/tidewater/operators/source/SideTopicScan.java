package io.tidewater.operators.source;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicReader.Span;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SideOwner;
import io.tidewater.operators.side.internal.SideConsumer;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads and decodes a range of a side topic once, on the caller's thread.
 *
 * @param skipsMissing whether to pass over offsets that have expired
 */
public record SideTopicScan(
    KafkaAccess kafka, String topic, RecordFormat format, SideOwner owner, boolean skipsMissing)
    implements Serializable {

  private static final Logger LOG = LoggerFactory.getLogger(SideTopicScan.class);
  private static final RetryPolicy<Reading> UNTIL_AVAILABLE =
      RetryPolicy.<Reading>builder()
          .handle(UnavailableException.class)
          .withDelay(Duration.ofSeconds(1))
          .withMaxAttempts(-1)
          .onRetryScheduled(event -> LOG.warn("Waiting: {}", event.getLastException().getMessage()))
          .build();
  private static final Reading ERASED = new Reading.Ignored(Omitted.ERASED.ignoredAs());

  /** A row of a side topic, and where in that topic it is. */
  public record Found(Reading.Row row, int partition, long offset) {}

  /**
   * Passes on the owner's rows in these spans of the partitions.
   *
   * @return by partition, the offset of the first row, or of an erased record that comes before it
   * @throws SourceStoppedException if part of a span has expired, unless that is to be skipped
   */
  public Map<Integer, Long> read(Map<Integer, Span> spans, Consumer<Found> consumer)
      throws IOException {
    Map<Integer, Long> firstOffsets = new HashMap<>();
    RecordFormat.Decoder decoder = format.newDecoder();
    SideConsumer.read(
        kafka,
        topic,
        (partition, held) -> {
          Span wanted = spans.get(partition);
          if (wanted == null) {
            return new Span(held.to(), held.to());
          }
          if (wanted.from() < held.from() && !skipsMissing) {
            throw Discontinuities.stop(
                List.of(Discontinuities.expired(topic, partition, wanted.from(), held.from())));
          }
          return new Span(Math.max(wanted.from(), held.from()), Math.min(wanted.to(), held.to()));
        },
        record -> {
          Reading reading = decode(UnwrappedRecord.of(record, owner), decoder);
          List<Reading.Row> rows = reading.rows();
          if (!rows.isEmpty() || reading.equals(ERASED)) {
            firstOffsets.putIfAbsent(record.partition(), record.offset());
          }
          for (Reading.Row row : rows) {
            consumer.accept(new Found(row, record.partition(), record.offset()));
          }
        });
    return firstOffsets;
  }

  private static Reading decode(UnwrappedRecord unwrapped, RecordFormat.Decoder decoder)
      throws IOException {
    try {
      return Failsafe.with(UNTIL_AVAILABLE).get(() -> unwrapped.decode(decoder));
    } catch (FailsafeException interrupted) {
      throw (IOException)
          new InterruptedIOException("Cancelled while waiting to decode")
              .initCause(interrupted.getCause());
    }
  }
}
