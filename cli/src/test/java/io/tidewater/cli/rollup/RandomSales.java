package io.tidewater.cli.rollup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.temporal.ChronoUnit.MICROS;

import io.tidewater.cli.testing.TestPipeline;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** A stream that moves on by a few windows with each batch, and often looks back. */
final class RandomSales {
  private static final List<@Nullable String> CITIES = Arrays.asList("Oslo", "Łódź", "", null);
  private static final List<@Nullable String> BUYERS = Arrays.asList("ann", "bo", "cy", null);
  private static final int STEPS_IN_BATCH = 4;

  private final List<Event> sent = new ArrayList<>();
  private final TestPipeline pipeline;
  private final Shape shape;
  private final Random random;
  private final long[] offsets;
  private final Instant start;
  private Instant front;

  RandomSales(TestPipeline pipeline, int partitions, Shape shape, long seed) {
    this.pipeline = pipeline;
    this.shape = shape;
    this.random = new Random(seed);
    this.offsets = new long[partitions];
    this.start = shape.landmark().minus(shape.step().multipliedBy(STEPS_IN_BATCH + 1));
    this.front = start;
  }

  List<Event> sent() {
    return sent;
  }

  void sendBatch() {
    int before = sent.size();
    if (before == 0) {
      // Two sessions that are far enough back to close in the first run...
      addAnywhere("Bridge", start.minus(shape.step()));
      addAnywhere("Bridge", start.minus(shape.step().dividedBy(4)));
    } else {
      // ...and a late event that joins them.
      addAnywhere("Bridge", start.minus(shape.step().multipliedBy(5).dividedBy(8)));
    }
    for (int i = 0; i < 6 * STEPS_IN_BATCH; i++) {
      front = front.plus(shape.step().dividedBy(6));
      switch (random.nextInt(8)) {
        case 0 -> addAnywhere(pick(CITIES), between(start, front));
        case 1 -> addAnywhere(pick(CITIES), nearAnEdge(between(start, front)));
        case 2 -> addAnywhere(pick(CITIES), nearAnEdge(front));
        case 3 -> addCopy();
        case 4 -> addNeighbour();
        default -> addAnywhere(pick(CITIES), between(front.minus(shape.step()), front));
      }
    }
    addCopy();
    for (int partition = 0; partition < offsets.length; partition++) {
      add(partition, "e" + sent.size(), pick(CITIES), pick(BUYERS), amount(), front);
    }
    pipeline.send(
        sent.subList(before, sent.size()).stream()
            .map(
                event ->
                    new ProducerRecord<byte[], byte[]>(
                        pipeline.name(), event.partition(), null, event.json().getBytes(UTF_8)))
            .toList());
  }

  private void addCopy() {
    Event first = earlierEvent();
    boolean differs = random.nextBoolean();
    add(
        random.nextInt(offsets.length),
        first.id(),
        first.city(),
        differs ? pick(BUYERS) : first.buyer(),
        differs ? amount() : first.amount(),
        first.at().plus(random.nextInt(3) == 0 ? random.nextInt(-2, 3) : 0, MICROS));
  }

  /** For sessions, it is one gap from another event, give or take a microsecond. */
  private void addNeighbour() {
    Event other = earlierEvent();
    Duration away = shape.step().dividedBy(random.nextBoolean() ? 2 : -2);
    addAnywhere(other.city(), other.at().plus(away).plus(random.nextInt(-1, 2), MICROS));
  }

  private Event earlierEvent() {
    int reach = random.nextBoolean() ? sent.size() - 2 : Math.min(5, sent.size() - 2);
    if (reach == 0) {
      addAnywhere(pick(CITIES), front);
    }
    return sent.get(sent.size() - 1 - random.nextInt(Math.max(1, reach)));
  }

  private void addAnywhere(@Nullable String city, Instant at) {
    add(random.nextInt(offsets.length), "e" + sent.size(), city, pick(BUYERS), amount(), at);
  }

  private void add(
      int partition,
      String id,
      @Nullable String city,
      @Nullable String buyer,
      @Nullable BigDecimal amount,
      Instant at) {
    sent.add(new Event(partition, offsets[partition]++, id, city, buyer, amount, at));
  }

  private Instant nearAnEdge(Instant at) {
    return shape.sliceOf(at).plus(random.nextInt(-1, 2), MICROS);
  }

  private Instant between(Instant from, Instant to) {
    return from.plus(random.nextLong(MICROS.between(from, to)), MICROS);
  }

  private @Nullable BigDecimal amount() {
    return random.nextInt(4) == 0 ? null : BigDecimal.valueOf(random.nextInt(-9_999, 99_999), 2);
  }

  private @Nullable String pick(List<@Nullable String> values) {
    return values.get(random.nextInt(values.size()));
  }
}
