package io.tidewater.operators.debezium;

import io.tidewater.operators.connect.StrictJson;
import io.tidewater.operators.debezium.Envelope.Image;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeEvent;
import io.tidewater.operators.decode.ChangeEvent.Origin;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes changes out of Debezium's envelopes. An instance serves one thread. */
public final class ChangeReader {
  private interface Placer<E extends Exception> {
    String positionOf(int generation, Source source, boolean isSnapshot)
        throws BadValueException, E;
  }

  private record Partition(String topic, int number) {}

  private final Map<Partition, PartitionOrder> orders = new HashMap<>();
  private final EarlierPositions earlier;
  private final StrictJson json = new StrictJson();
  private final List<Instant> restarts;
  private final Markers markers;
  private final Unchanged unchanged;

  /** A reader that knows nothing of the records before its first. */
  public ChangeReader(ChangeLog log) {
    this(log, EarlierPositions.NONE);
  }

  /**
   * A reader that can place PostgreSQL's first transaction after a snapshot that it has not read.
   */
  public ChangeReader(ChangeLog log, EarlierPositions earlier) {
    this.earlier = earlier;
    this.restarts = log.restarts();
    this.markers = new Markers(log.unavailableValue());
    this.unchanged = new Unchanged(json, markers);
  }

  /**
   * Reads a Kafka value. The rows in the result hold no marker of an unavailable value, and may
   * share the value's array. What is no change is a {@code tombstone}, {@code heartbeat}, {@code
   * schema-change}, {@code transaction} or {@code message}.
   *
   * @throws BadValueException if the value is nothing that Debezium writes for a relational
   *     database
   */
  public ChangeEvent read(@Nullable Payload value) throws BadValueException {
    return this.<BadValueException>read(value, Positions::of);
  }

  /**
   * Reads the next value of a partition. Only this can place the first transaction that PostgreSQL
   * streams after a snapshot.
   *
   * @throws BadValueException as {@link #read(Payload)} does
   */
  public ChangeEvent read(@Nullable Payload value, KafkaRecord record)
      throws BadValueException, UnavailableException {
    PartitionOrder order =
        orders.computeIfAbsent(
            new Partition(record.topic(), record.partition()), key -> new PartitionOrder(earlier));
    return this.<UnavailableException>read(
        value,
        (generation, source, isSnapshot) ->
            order.positionOf(generation, source, isSnapshot, record));
  }

  private <E extends Exception> ChangeEvent read(@Nullable Payload value, Placer<E> order)
      throws BadValueException, E {
    if (value == null) {
      return new ChangeEvent.Other("tombstone");
    }
    Payload text = StrictJson.trimStart(value);
    Envelope envelope = json.read(text, parser -> Envelope.read(text, parser, markers));
    String op = envelope.op;
    if (op == null || !envelope.isChange()) {
      return other(envelope);
    }
    if (envelope.misfit != null) {
      throw envelope.misfit;
    }
    return switch (op) {
      // Old versions of the MySQL connector send a snapshot's rows as creates.
      case "c" ->
          write(origin(envelope.source.isSnapshot() ? "r" : "c", envelope, order), envelope);
      case "r", "u" -> write(origin(op, envelope, order), envelope);
      case "d" ->
          new ChangeEvent.Delete(origin(op, envelope, order), withoutMarkers(envelope.before));
      case "t" -> new ChangeEvent.Truncate(origin(op, envelope, order));
      case "m" -> new ChangeEvent.Other("message");
      default -> throw new BadValueException("op: it is none of c, u, d, r, t and m");
    };
  }

  private static ChangeEvent other(Envelope envelope) throws BadValueException {
    String kind = envelope.otherKind();
    if (kind == null) {
      throw new BadValueException(
          "it is not a Debezium envelope with op, source, before and after; remove the connector's"
              + " ExtractNewRecordState transform, or set source.format to json or avro");
    }
    return new ChangeEvent.Other(kind);
  }

  private <E extends Exception> Origin origin(String op, Envelope envelope, Placer<E> order)
      throws BadValueException, E {
    long committedAt = envelope.source.committedAt();
    if (committedAt == Decoded.NO_EVENT_TIME) {
      committedAt = Source.millis("ts_ms", envelope.processedAt, 1000);
    }
    int generation = 0;
    for (Instant restart : restarts) {
      generation += restart.isAfter(Instant.ofEpochMilli(committedAt)) ? 0 : 1;
    }
    boolean isSnapshot = op.equals("r");
    String position = order.positionOf(generation, envelope.source, isSnapshot);
    return new Origin(
        op,
        position,
        committedAt,
        isSnapshot,
        envelope.source.table(),
        envelope.source.text("name"));
  }

  private ChangeEvent write(Origin origin, Envelope envelope) throws BadValueException {
    Image after = envelope.after;
    if (after == null) {
      throw new BadValueException("after: it is missing or null, but op is " + envelope.op);
    }
    if (!after.hasMarkers()) {
      return new ChangeEvent.Write(origin, after.row(), List.of());
    }
    Image before = envelope.before;
    Unchanged.Result result = unchanged.resolve(after.row(), before == null ? null : before.row());
    return new ChangeEvent.Write(origin, result.row(), result.missing());
  }

  private @Nullable Payload withoutMarkers(@Nullable Image image) throws BadValueException {
    if (image == null) {
      return null;
    }
    return image.hasMarkers() ? unchanged.resolve(image.row(), null).row() : image.row();
  }
}
