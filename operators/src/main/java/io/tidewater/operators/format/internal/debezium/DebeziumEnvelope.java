package io.tidewater.operators.format.internal.debezium;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.connect.ConnectJsonReader;
import io.tidewater.operators.format.internal.debezium.EnvelopeFields.Image;
import io.tidewater.operators.format.internal.debezium.PartitionOrder.Effect;
import io.tidewater.operators.format.internal.envelope.EnvelopeReader;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.format.internal.envelope.RecordContent.Origin;
import io.tidewater.operators.format.internal.mongodb.DocumentChange;
import io.tidewater.operators.format.internal.mongodb.DocumentKeys;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes changes out of Debezium's envelopes. An instance serves one thread. */
public final class DebeziumEnvelope implements EnvelopeReader {
  /** Gives a change its position. */
  private interface Order<E extends Exception> {
    String positionOf(LogPlace place, Effect effect) throws E;
  }

  private record Partition(String topic, int number) {}

  private static final RecordContent TOMBSTONE = new RecordContent.Other("tombstone");

  private static final Set<String> WRITES = Set.of("c", "r", "u");

  /** For records that come without a memory. */
  private final Map<Partition, PartitionMemory> memories = new HashMap<>();

  private final EarlierPositions earlier;
  private final PositionAssigner placer;
  private final PayloadParser parser = new PayloadParser();
  private final List<Instant> restarts;
  private final UnavailableMarkers markers;
  private final UnchangedFields unchanged;
  private final DocumentChange documents = new DocumentChange();
  private final DocumentKeys documentKeys;

  /** Of the change that was read last. */
  private boolean isOfMongoDb;

  /** A reader that knows nothing of the records before its first. */
  public DebeziumEnvelope(ChangeLog log) {
    this(log, EarlierPositions.NONE, new ConnectJsonReader());
  }

  /** A reader that asks what came before a partition that has no memory. */
  public DebeziumEnvelope(ChangeLog log, EarlierPositions earlier, Encoding.Reader keys) {
    this.documentKeys = new DocumentKeys(keys);
    this.earlier = earlier;
    this.placer = new PositionAssigner(log, earlier);
    this.restarts = log.restarts();
    this.markers = new UnavailableMarkers(log.unavailableValue());
    this.unchanged = new UnchangedFields(parser, markers);
  }

  /**
   * Reads a Kafka value. The rows in the result hold no marker of an unavailable value. What is no
   * change is a {@code tombstone}, {@code heartbeat}, {@code schema-change}, {@code transaction} or
   * {@code message}.
   *
   * @throws BadValueException if the value is nothing that Debezium writes
   */
  public RecordContent read(@Nullable Payload value) throws BadValueException {
    return this.<BadValueException>read(value, (place, effect) -> place.position());
  }

  /**
   * Reads the next value of a partition. Only this can tell when a log has begun again, and takes a
   * tombstone that comes without its delete for one.
   *
   * @throws BadValueException as {@link #read(Payload)} does
   */
  @Override
  public RecordContent read(@Nullable Payload value, KafkaRecord record)
      throws BadValueException, UnavailableException {
    RecordContent content = read(value, record, recall(record));
    if (!isOfMongoDb
        || !(content instanceof RecordContent.Delete delete)
        || delete.before() != null) {
      return content;
    }
    Payload document = documentKeys.documentOf(record);
    if (document == null) {
      throw new BadValueException(
          "MongoDB's delete names its document only in the Kafka key, which is missing or has no id; keep the connector's keys, and in a file give them with --envelope");
    }
    return new RecordContent.Delete(delete.origin(), document);
  }

  @Override
  public @Nullable List<String> keyFieldsOf(KafkaRecord last) {
    return isOfMongoDb ? List.of(DocumentKeys.ID) : null;
  }

  @Override
  public void passOver(KafkaRecord record) throws UnavailableException {
    placer.pass(record, recall(record));
  }

  @Override
  public void passOverOthers(KafkaRecord record) throws UnavailableException {
    placer.passOthers(record, recall(record));
  }

  @Override
  public boolean followsWithoutGap(KafkaRecord record) throws UnavailableException {
    return PositionAssigner.isNext(record, recall(record));
  }

  private RecordContent read(@Nullable Payload value, KafkaRecord record, PartitionMemory memory)
      throws BadValueException, UnavailableException {
    placer.pass(record, memory);
    RecordContent event =
        read(value, (place, effect) -> placer.place(place, effect, record, memory));
    if (!event.equals(TOMBSTONE)) {
      return event;
    }
    return placer
        .placeTombstone(record, memory)
        .<RecordContent>map(
            position ->
                new RecordContent.Delete(
                    new Origin("d", position, Decoded.NO_EVENT_TIME, false), null))
        .orElse(TOMBSTONE);
  }

  /** The record's memory. If none was stored, the table and the last records make one. */
  private PartitionMemory recall(KafkaRecord record) throws UnavailableException {
    PartitionMemory memory = record.memory();
    if (memory == null) {
      memory =
          memories.compute(
              new Partition(record.topic(), record.partition()),
              (partition, last) -> last == null ? blank() : last.next());
    }
    if (memory.isInTurn() && PositionAssigner.isBlank(memory)) {
      PartitionMemory past = blank();
      past.revise(placer.storedBefore(record));
      for (EarlierPositions.Read before : earlier.before(record)) {
        try {
          if (before.isOfOthers()) {
            placer.passOthers(before.record(), past);
          } else {
            var unused = read(before.value(), before.record(), past);
          }
        } catch (BadValueException deadLetter) {
          // It was sent to a side topic when it was first read.
        }
        past = past.next();
      }
      memory.revise(past.known());
    }
    return memory;
  }

  private static PartitionMemory blank() {
    return PartitionMemory.inTurn("", () -> "");
  }

  private <E extends Exception> RecordContent read(@Nullable Payload value, Order<E> order)
      throws BadValueException, E {
    isOfMongoDb = false;
    if (value == null) {
      return TOMBSTONE;
    }
    EnvelopeFields envelope =
        parser.read(value, cursor -> EnvelopeFields.read(value, cursor, markers));
    String op = envelope.op;
    if (op == null || !envelope.isChange()) {
      return other(envelope);
    }
    isOfMongoDb = envelope.source.isOfMongoDb();
    if (isOfMongoDb && op.equals("d")) {
      return new RecordContent.Delete(origin(op, envelope, order), documents.before(value));
    } else if (isOfMongoDb && WRITES.contains(op)) {
      return new RecordContent.Write(
          origin(op, envelope, order), documents.after(value), List.of());
    } else if (envelope.misfit != null) {
      throw envelope.misfit;
    }
    return switch (op) {
      // Old versions of the MySQL connector send a snapshot's rows as creates.
      case "c" ->
          write(origin(envelope.source.isSnapshot() ? "r" : "c", envelope, order), envelope);
      case "r", "u" -> write(origin(op, envelope, order), envelope);
      case "d" ->
          new RecordContent.Delete(origin(op, envelope, order), withoutMarkers(envelope.before));
      case "t" -> new RecordContent.Truncate(origin(op, envelope, order));
      case "m" -> new RecordContent.Other("message");
      default -> throw new BadValueException("op: it is none of c, u, d, r, t and m");
    };
  }

  private static RecordContent other(EnvelopeFields envelope) throws BadValueException {
    String kind = envelope.otherKind();
    if (kind == null) {
      throw new BadValueException(
          "it is not a Debezium envelope with op, source, before and after; remove the connector's"
              + " ExtractNewRecordState transform, or change source.format");
    }
    return new RecordContent.Other(kind);
  }

  private <E extends Exception> Origin origin(String op, EnvelopeFields envelope, Order<E> order)
      throws BadValueException, E {
    long committedAt = envelope.source.committedAt();
    boolean isSnapshot = op.equals("r");
    long sentAt = Decoded.NO_EVENT_TIME;
    if (committedAt == Decoded.NO_EVENT_TIME) {
      sentAt = SourceBlock.millis("ts_ms", envelope.processedAt, 1000);
      committedAt = sentAt;
    } else if (isSnapshot
        && envelope.processedAt != null
        && Positions.isLong(envelope.processedAt)) {
      sentAt = Long.parseLong(envelope.processedAt);
    }
    LogPlace place =
        LogPlace.of(
            Positions.restartsUpTo(committedAt, restarts), envelope.source, isSnapshot, sentAt);
    String position = order.positionOf(place, op.equals("d") ? Effect.DELETE : Effect.WRITE);
    return new Origin(
        op,
        position,
        committedAt,
        isSnapshot,
        envelope.source.table(),
        envelope.source.text("name"));
  }

  private RecordContent write(Origin origin, EnvelopeFields envelope) throws BadValueException {
    Image after = envelope.after;
    if (after == null) {
      throw new BadValueException("after: it is missing or null, but op is " + envelope.op);
    }
    if (!after.hasMarkers()) {
      return new RecordContent.Write(origin, after.row(), List.of());
    }
    Image before = envelope.before;
    UnchangedFields.Result result =
        unchanged.resolve(after.row(), before == null ? null : before.row());
    return new RecordContent.Write(origin, result.row(), result.missing());
  }

  private @Nullable Payload withoutMarkers(@Nullable Image image) throws BadValueException {
    if (image == null) {
      return null;
    }
    return image.hasMarkers() ? unchanged.resolve(image.row(), null).row() : image.row();
  }
}
