package io.tidewater.operators.format.internal.recognition;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.registry.ProtobufFrame;
import io.tidewater.operators.format.internal.registry.SchemaFrame;
import io.tidewater.operators.format.internal.registry.SchemaId;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import io.tidewater.operators.format.internal.registry.SchemaType;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.ByteUtils;
import org.jspecify.annotations.Nullable;

/**
 * Names the format that a value looks like, as {@code source.format} spells it. It is slow, and
 * meant for records that have failed. For use by one thread.
 */
public final class FormatGuesser {
  private static final String AVRO = "avro";
  private static final String PROTOBUF = "protobuf";

  private final String stated;
  private final Encoding.Reader values;
  private final PayloadParser parser = new PayloadParser();

  /** Takes the format that the pipeline states, and the reader of its encoding. */
  public FormatGuesser(String stated, Encoding.Reader values) {
    this.stated = stated;
    this.values = values;
  }

  /** Empty if the value looks like the stated format, or like none. */
  public Optional<String> otherFormatOf(KafkaRecord record) {
    byte[] value = record.value();
    if (value == null || value.length == 0 || value.length > RecordLimits.RECORD_BYTES) {
      return Optional.empty();
    }
    return guess(value, record).filter(format -> !format.equals(stated));
  }

  private Optional<String> guess(byte[] value, KafkaRecord record) {
    SchemaFrame frame = frameOf(value, record);
    var text = new JsonPayload(value, frame == null ? 0 : frame.start(), value.length, null);
    FieldOutline json = FieldOutline.of(text, parser).orElse(null);
    if (json != null) {
      // With its id in a header, the text is plain JSON too.
      boolean isFramed = frame != null && (frame.start() > 0 || stated.endsWith("json-schema"));
      return ofFields(json, isFramed ? "json-schema" : "json");
    }
    String own = stated.endsWith(AVRO) ? AVRO : stated.endsWith(PROTOBUF) ? PROTOBUF : null;
    if (PROTOBUF.equals(own) && frame != null && !hasMessageIndexes(value, record)) {
      return Optional.of(stated.replace(PROTOBUF, AVRO));
    } else if (own != null) {
      // The registry tells these two apart, and the reason says what it found.
      return readable(value, record).flatMap(fields -> ofFields(fields, own));
    }
    if (text.length() == 0 || isText(text)) {
      return Optional.empty();
    }
    if (frame == null) {
      return isProtobuf(value, 0) ? Optional.of(PROTOBUF) : Optional.empty();
    }
    String binary = isFramedProtobuf(value, record) ? PROTOBUF : AVRO;
    return Optional.of(stated.startsWith("debezium") ? "debezium-" + binary : binary);
  }

  private Optional<String> ofFields(FieldOutline value, String encoding) {
    boolean isWrapped = encoding.equals("json") && value.isWrapper();
    if (!isWrapped && stated.equals("connect-json") && value.hasAll("schema", "payload")) {
      // Its payload is at fault, and would be no row in another format either.
      return Optional.empty();
    }
    FieldOutline inner = isWrapped ? value.get("payload") : value;
    KnownEnvelope envelope = KnownEnvelope.of(inner).orElse(null);
    if (envelope != null) {
      boolean exists =
          envelope == KnownEnvelope.DEBEZIUM || (encoding.equals("json") && !isWrapped);
      return exists ? Optional.of(envelope.word + "-" + encoding) : Optional.empty();
    }
    // A damaged change, or a connector's other message, is no reason to change the format.
    boolean mayBeOwn =
        Stream.of(KnownEnvelope.values())
                .anyMatch(each -> stated.equals(each.word + "-" + encoding))
            && (inner.fields().isEmpty()
                || inner.hasAny("op", "op_type", "before", "after", "metadata", "database"));
    return mayBeOwn ? Optional.empty() : Optional.of(isWrapped ? "connect-json" : encoding);
  }

  private Optional<FieldOutline> readable(byte[] value, KafkaRecord record) {
    try {
      return FieldOutline.of(values.skimValue(value, record), parser);
    } catch (BadValueException | UnavailableException e) {
      return Optional.empty();
    }
  }

  /** Null also for the id 0, which no registry gives out. */
  private static @Nullable SchemaFrame frameOf(byte[] value, KafkaRecord record) {
    try {
      boolean isJson = value[value.length - 1] == '}';
      SchemaFrame frame =
          SchemaFrame.of(
              isJson ? SchemaType.JSON : SchemaType.AVRO, value, record, SchemaRole.VALUE);
      return frame.id().equals(SchemaId.of(0)) ? null : frame;
    } catch (BadValueException e) {
      return null;
    }
  }

  private static boolean isText(JsonPayload text) {
    return IntStream.range(text.start(), text.end())
        .noneMatch(
            i ->
                text.json()[i] >= 0
                    && text.json()[i] < ' '
                    && !JsonPayload.isSpace(text.json()[i]));
  }

  private static boolean hasMessageIndexes(byte[] value, KafkaRecord record) {
    try {
      var unused = ProtobufFrame.of(value, record, SchemaRole.VALUE);
      return true;
    } catch (BadValueException e) {
      return false;
    }
  }

  private static boolean isFramedProtobuf(byte[] value, KafkaRecord record) {
    try {
      return isProtobuf(value, ProtobufFrame.of(value, record, SchemaRole.VALUE).start());
    } catch (BadValueException e) {
      return false;
    }
  }

  /** Whether the bytes are fields in Protobuf's wire format, up to their very end. */
  private static boolean isProtobuf(byte[] value, int start) {
    ByteBuffer bytes = ByteBuffer.wrap(value).position(start);
    try {
      do {
        int tag = ByteUtils.readUnsignedVarint(bytes);
        int length =
            switch (tag >>> 3 == 0 ? -1 : tag & 7) {
              case 0 -> {
                ByteUtils.readVarlong(bytes);
                yield 0;
              }
              case 1 -> Long.BYTES;
              case 2 -> ByteUtils.readUnsignedVarint(bytes);
              case 5 -> Integer.BYTES;
              default -> -1;
            };
        if (length < 0 || length > bytes.remaining()) {
          return false;
        }
        bytes.position(bytes.position() + length);
      } while (bytes.hasRemaining());
      return true;
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      return false;
    }
  }
}
