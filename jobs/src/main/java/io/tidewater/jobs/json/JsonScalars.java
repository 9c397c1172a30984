package io.tidewater.jobs.json;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Base64;
import org.apache.iceberg.util.ByteBuffers;

/** Writes values that have no parts. */
final class JsonScalars {
  private JsonScalars() {}

  static void write(JsonGenerator json, Object value) throws IOException {
    if (value instanceof Boolean truth) {
      json.writeBoolean(truth);
    } else if (value instanceof Number number && isFinite(number)) {
      json.writeNumber(text(value));
    } else {
      json.writeString(text(value));
    }
  }

  static String text(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    if (value instanceof OffsetDateTime instant) {
      return instant.toInstant().toString();
    }
    if (value instanceof LocalDateTime local) {
      return local.toLocalDate() + "T" + text(local.toLocalTime());
    }
    if (value instanceof LocalTime time && time.getSecond() == 0 && time.getNano() == 0) {
      return time + ":00";
    }
    if (value instanceof ByteBuffer buffer) {
      return text(ByteBuffers.toByteArray(buffer));
    }
    if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    return value.toString();
  }

  private static boolean isFinite(Number number) {
    return number instanceof BigDecimal || Double.isFinite(number.doubleValue());
  }
}
