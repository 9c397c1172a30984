package io.tidewater.operators.side;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnsupportedCompressionTypeException;
import org.apache.kafka.common.errors.UnsupportedForMessageFormatException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/**
 * Writes records to a side topic in {@link SideFormat}, using only features that every broker has.
 * A record is compressed only if it is too large otherwise. If that does not help, it is written
 * without its value, and if need be without its key and headers.
 */
public final class SideTopicWriter implements AutoCloseable {
  private static final String UNCOMPRESSED = "none";

  private final SideTopic topic;
  private final SideScreen.Check screen;
  private final List<Attempt> attempts;
  private final SideProducers producers;
  private final Runnable onClose;

  // Sending from a producer's own thread could block it, so that thread only takes notes.
  private final Queue<Refusal> refusals = new ConcurrentLinkedQueue<>();
  private final Map<Integer, Long> ends = new ConcurrentHashMap<>();
  private final AtomicInteger unanswered = new AtomicInteger();

  private record Attempt(String codec, Omitted omitted) {}

  private record Refusal(SideFormat.Stored record, int attempt, Exception cause) {}

  SideTopicWriter(SideTopic topic, SideProducers producers, Runnable onClose) {
    this.producers = producers;
    this.onClose = onClose;
    this.topic = topic;
    this.screen = topic.screen().open();
    String usersCodec =
        topic
            .kafka()
            .producerProperties()
            .getProperty(ProducerConfig.COMPRESSION_TYPE_CONFIG, UNCOMPRESSED);
    this.attempts =
        Stream.of(
                new Attempt(usersCodec, Omitted.NOTHING),
                new Attempt(UNCOMPRESSED, Omitted.NOTHING),
                new Attempt("gzip", Omitted.NOTHING),
                new Attempt("zstd", Omitted.NOTHING),
                new Attempt(UNCOMPRESSED, Omitted.VALUE),
                new Attempt(UNCOMPRESSED, Omitted.KEY_AND_VALUE))
            .distinct()
            .toList();
  }

  /** Starts to send a record. */
  public void write(SideRecord record) throws IOException {
    send(screened(record), 0);
    resendRefused();
  }

  /** The same for a late row. False if it was not sent, but is to go on to the table. */
  public boolean hold(SideRecord record) throws IOException {
    SideFormat.Stored screened = screened(record);
    if (screened.omitted() == Omitted.ERASED && topic.screen().leavesErasedRowsToTable()) {
      return false;
    }
    send(screened, 0);
    resendRefused();
    return true;
  }

  /** Returns once Kafka has every record, with the offset after the last in each partition. */
  public Map<Integer, Long> flush() throws IOException {
    // A producer's flush can return while the parts of a batch that it split are under way.
    do {
      resendRefused();
      producers.flush();
    } while (unanswered.get() > 0 || !refusals.isEmpty());
    screen.expire();
    Map<Integer, Long> written = Map.copyOf(ends);
    ends.clear();
    return written;
  }

  @Override
  public void close() {
    onClose.run();
  }

  private SideFormat.Stored screened(SideRecord record) throws IOException {
    return screen.screen(new SideFormat.Stored(record, Omitted.NOTHING, topic.tables(), ""));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  private void send(SideFormat.Stored record, int attempt) {
    Attempt way = attempts.get(attempt);
    Producer<byte[], byte[]> producer = producers.of(way.codec());
    unanswered.incrementAndGet();
    producer.send(
        SideFormat.write(
            topic.name(),
            way.omitted() == Omitted.NOTHING ? record : record.omitting(way.omitted())),
        (metadata, failure) -> {
          if (failure != null) {
            refusals.add(new Refusal(record, attempt, failure));
          } else {
            ends.merge(metadata.partition(), metadata.offset() + 1, Math::max);
          }
          unanswered.decrementAndGet();
        });
  }

  private void resendRefused() throws IOException {
    for (Refusal refusal = refusals.peek(); refusal != null; refusal = refusals.peek()) {
      if (!mayFitOtherwise(refusal)) {
        // It stays in the queue, so that no later flush can succeed.
        throw new IOException(
            "Could not write to topic " + topic.name() + ": " + refusal.cause().getMessage(),
            refusal.cause());
      }
      refusals.remove();
      send(refusal.record(), refusal.attempt() + 1);
    }
  }

  private boolean mayFitOtherwise(Refusal refusal) {
    Exception cause = refusal.cause();
    boolean isTooLarge =
        cause instanceof RecordTooLargeException || cause instanceof RecordBatchTooLargeException;
    boolean isCodecRefused =
        !attempts.get(refusal.attempt()).codec().equals(UNCOMPRESSED)
            && (cause instanceof UnsupportedCompressionTypeException
                || cause instanceof UnsupportedForMessageFormatException
                || cause instanceof UnsupportedVersionException
                || cause instanceof InvalidRecordException);
    return (isTooLarge || isCodecRefused) && refusal.attempt() + 1 < attempts.size();
  }
}
