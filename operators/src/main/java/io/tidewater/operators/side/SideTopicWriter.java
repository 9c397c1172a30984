package io.tidewater.operators.side;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;

/**
 * Writes records to a side topic in {@link SideFormat}. One that is too large for the topic is
 * written without its value, and if need be without its key.
 */
public final class SideTopicWriter implements AutoCloseable {
  private final Producer<byte[], byte[]> producer;
  private final String topic;

  // Sending from the producer's own thread could block it, so that thread only takes notes.
  private final Queue<Refusal> refusals = new ConcurrentLinkedQueue<>();
  private final Map<Integer, Long> ends = new ConcurrentHashMap<>();
  private final AtomicInteger unanswered = new AtomicInteger();

  private record Refusal(SideRecord record, Omitted omitted, Exception cause) {}

  SideTopicWriter(Producer<byte[], byte[]> producer, String topic) {
    this.producer = producer;
    this.topic = topic;
  }

  /** Starts to send a record. */
  public void write(SideRecord record) throws IOException {
    send(record, Omitted.NOTHING);
    resendRefused();
  }

  /** Returns once Kafka has every record, with the offset after the last in each partition. */
  public Map<Integer, Long> flush() throws IOException {
    // The producer's flush can return while the parts of a batch that it split are under way.
    do {
      resendRefused();
      producer.flush();
    } while (unanswered.get() > 0 || !refusals.isEmpty());
    Map<Integer, Long> written = Map.copyOf(ends);
    ends.clear();
    return written;
  }

  @Override
  public void close() {
    // What was not flushed belongs to no checkpoint, and is read from the source again.
    producer.close(Duration.ZERO);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  private void send(SideRecord record, Omitted omitted) {
    unanswered.incrementAndGet();
    producer.send(
        SideFormat.write(topic, record, omitted),
        (metadata, failure) -> {
          if (failure != null) {
            refusals.add(new Refusal(record, omitted, failure));
          } else {
            ends.merge(metadata.partition(), metadata.offset() + 1, Math::max);
          }
          unanswered.decrementAndGet();
        });
  }

  private void resendRefused() throws IOException {
    for (Refusal refusal = refusals.peek(); refusal != null; refusal = refusals.peek()) {
      Exception cause = refusal.cause();
      boolean tooLarge =
          cause instanceof RecordTooLargeException || cause instanceof RecordBatchTooLargeException;
      if (!tooLarge || refusal.omitted() == Omitted.KEY_AND_VALUE) {
        // It stays in the queue, so that no later flush can succeed.
        throw new IOException(
            "Could not write to topic " + topic + ": " + cause.getMessage(), cause);
      }
      refusals.remove();
      send(
          refusal.record(),
          refusal.omitted() == Omitted.NOTHING ? Omitted.VALUE : Omitted.KEY_AND_VALUE);
    }
  }
}
