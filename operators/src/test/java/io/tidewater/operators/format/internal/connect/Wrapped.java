package io.tidewater.operators.format.internal.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;

/** Connect's JSON for tests, written with single quotes. */
final class Wrapped {
  private Wrapped() {}

  static byte[] bytes(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }

  static String wrap(String schema, String payload) {
    return "{'schema':" + schema + ",'payload':" + payload + "}";
  }

  static String struct(String... fields) {
    return "{'type':'struct','fields':[" + String.join(",", fields) + "]}";
  }

  static Payload read(String text) throws BadValueException {
    return new ConnectJsonReader().read(bytes(text));
  }

  static String text(Payload payload) {
    return UTF_8.decode(payload.toJson()).toString().replace('"', '\'');
  }
}
