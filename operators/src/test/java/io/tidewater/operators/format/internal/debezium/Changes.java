package io.tidewater.operators.format.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.format.internal.envelope.RecordContent.Write;
import io.tidewater.operators.format.internal.values.JsonPayload;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Envelopes for tests, written with single quotes. */
final class Changes {
  private Changes() {}

  static DebeziumEnvelope reader(String marker, Instant... restarts) {
    return new DebeziumEnvelope(
        new ChangeLog(ChangeLog.Use.MIRROR, ChangeLog.OnTruncate.STOP, List.of(restarts), marker));
  }

  static DebeziumEnvelope reader() {
    return reader(ChangeLog.UNAVAILABLE_VALUE);
  }

  static byte[] bytes(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }

  static RecordContent read(String text) throws BadValueException {
    return reader().read(JsonPayload.of(bytes(text)));
  }

  static Write write(DebeziumEnvelope reader, String text) throws BadValueException {
    return (Write) reader.read(JsonPayload.of(bytes(text)));
  }

  static String text(@Nullable Payload payload) {
    return payload == null ? "null" : UTF_8.decode(payload.toJson()).toString().replace('"', '\'');
  }
}
