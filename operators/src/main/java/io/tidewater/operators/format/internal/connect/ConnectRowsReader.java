package io.tidewater.operators.format.internal.connect;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.PayloadParser;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Demands Connect's wrapper of every value, and takes a null payload for a tombstone. */
public final class ConnectRowsReader implements Encoding.Reader {
  private final ConnectJsonReader connect = new ConnectJsonReader();
  private final PayloadParser parser = new PayloadParser();

  @Override
  public Payload read(byte[] bytes) throws BadValueException {
    return checked(connect.read(bytes), bytes);
  }

  @Override
  public Payload skimValue(byte[] value, KafkaRecord record) throws BadValueException {
    return checked(connect.skimValue(value, record), value);
  }

  private Payload checked(Payload payload, byte[] bytes) throws BadValueException {
    if (payload instanceof JsonPayload text && text.length() == bytes.length) {
      throw new BadValueException("it is not within Kafka Connect's schema and payload");
    }
    JsonToken first = firstTokenOf(payload);
    if (first == JsonToken.VALUE_STRING) {
      throw new BadValueException(
          "payload: it is a string, not a row with fields; have the connector send a struct, or if the string holds JSON, write it with StringConverter and set source.format to json");
    } else if (first != null && first != JsonToken.START_OBJECT && first != JsonToken.VALUE_NULL) {
      throw new BadValueException(
          "payload: it is one value or a list, not a row with fields; have the connector send a struct, as its HoistField transform does");
    }
    return first == JsonToken.VALUE_NULL ? JsonPayload.NO_VALUE : payload;
  }

  /** Null if the payload is malformed there. */
  private @Nullable JsonToken firstTokenOf(Payload payload) {
    try (ValueCursor cursor = parser.open(payload)) {
      JsonToken first = cursor.next();
      return first == JsonToken.VALUE_NULL ? parser.read(payload, whole -> first) : first;
    } catch (IOException | BadValueException | IllegalStateException e) {
      // Whoever reads the payload finds the fault again, and words it.
      return null;
    }
  }
}
