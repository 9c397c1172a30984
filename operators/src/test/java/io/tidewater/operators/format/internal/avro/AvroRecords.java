package io.tidewater.operators.format.internal.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.Payload;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Makes Kafka values with Avro's own writer. In JSON here, single quotes stand for double. */
public final class AvroRecords {
  private AvroRecords() {}

  static String json(String text) {
    return text.replace('\'', '"');
  }

  static String record(String name, String... fields) {
    return json(
        "{'type':'record','name':'%s','fields':[%s]}".formatted(name, String.join(",", fields)));
  }

  static String field(String name, String type) {
    return json("{'name':'%s','type':%s}".formatted(name, type));
  }

  static String field(String name, String type, String fallback) {
    return json("{'name':'%s','type':%s,'default':%s}".formatted(name, type, fallback));
  }

  static Schema parse(String schema) {
    return new Schema.Parser().parse(json(schema));
  }

  /** The value is given in Avro's JSON encoding. */
  static byte[] fromJson(int id, String schema, String value) throws IOException {
    Schema parsed = parse(schema);
    return of(
        id,
        parsed,
        new GenericDatumReader<>(parsed)
            .read(null, DecoderFactory.get().jsonDecoder(parsed, json(value))));
  }

  static byte[] of(int id, Schema schema, Object value) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new GenericDatumWriter<>(schema)
        .write(value, EncoderFactory.get().directBinaryEncoder(bytes, null));
    return framed(id, bytes.toByteArray());
  }

  public static byte[] fromHex(int id, String hex) {
    return framed(id, HexFormat.of().parseHex(hex));
  }

  static byte[] framed(int id, byte[] datum) {
    return ByteBuffer.allocate(5 + datum.length).put((byte) 0).putInt(id).put(datum).array();
  }

  public static String text(Payload payload) {
    return UTF_8.decode(payload.toJson()).toString();
  }
}
