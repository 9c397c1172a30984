package io.tidewater.benchmarks.events;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Timestamp;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Locale;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/** The events of {@link Orders} in the Confluent wire format. Its schema has the id 1. */
public enum OrderEncoding {
  AVRO(
      "Avro",
      """
      {"type": "record", "name": "Order", "fields": [
        {"name": "order_id", "type": "string"},
        {"name": "revision", "type": "long"},
        {"name": "customer_id", "type": "long"},
        {"name": "status", "type": "string"},
        {"name": "city", "type": "string"},
        {"name": "sku", "type": "string"},
        {"name": "quantity", "type": "int"},
        {"name": "amount", "type": {"type": "bytes", "logicalType": "decimal", "precision": 12, "scale": 2}},
        {"name": "created_at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
        {"name": "updated_at", "type": {"type": "long", "logicalType": "timestamp-millis"}}]}
      """),
  PROTOBUF(
      "Protobuf",
      """
      syntax = "proto3";
      package bench;
      import "confluent/type/decimal.proto";
      import "google/protobuf/timestamp.proto";
      message Order {
        string order_id = 1;
        int64 revision = 2;
        int64 customer_id = 3;
        string status = 4;
        string city = 5;
        string sku = 6;
        int32 quantity = 7;
        confluent.type.Decimal amount = 8;
        google.protobuf.Timestamp created_at = 9;
        google.protobuf.Timestamp updated_at = 10;
      }
      """);

  private final String label;
  private final String schema;

  OrderEncoding(String label, String schema) {
    this.label = label;
    this.schema = schema;
  }

  public String label() {
    return label;
  }

  /** Its word in {@code source.format}. */
  public String format() {
    return name().toLowerCase(Locale.ROOT);
  }

  String schema() {
    return schema;
  }

  public byte[] value(List<Object> row) {
    var bytes = new ByteArrayOutputStream();
    bytes.writeBytes(new byte[] {0, 0, 0, 0, 1});
    try {
      if (this == AVRO) {
        writeAvro(row, EncoderFactory.get().directBinaryEncoder(bytes, null));
      } else {
        // The index of the file's first message.
        bytes.write(0);
        writeProtobuf(row, CodedOutputStream.newInstance(bytes, 256));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static void writeAvro(List<Object> row, BinaryEncoder out) throws IOException {
    for (Object value : row) {
      if (value instanceof BigDecimal decimal) {
        out.writeBytes(decimal.unscaledValue().toByteArray());
      } else if (value instanceof Number whole) {
        out.writeLong(whole.longValue());
      } else if (value instanceof OffsetDateTime time) {
        out.writeLong(time.toInstant().toEpochMilli());
      } else {
        out.writeString((String) value);
      }
    }
  }

  private static void writeProtobuf(List<Object> row, CodedOutputStream out) throws IOException {
    for (int number = 1; number <= row.size(); number++) {
      Object value = row.get(number - 1);
      if (value instanceof BigDecimal decimal) {
        out.writeBytes(number, decimal(decimal));
      } else if (value instanceof Number whole) {
        out.writeInt64(number, whole.longValue());
      } else if (value instanceof OffsetDateTime time) {
        out.writeMessage(
            number,
            Timestamp.newBuilder()
                .setSeconds(time.toEpochSecond())
                .setNanos(time.getNano())
                .build());
      } else {
        out.writeString(number, (String) value);
      }
    }
    out.flush();
  }

  private static ByteString decimal(BigDecimal value) throws IOException {
    ByteString.Output bytes = ByteString.newOutput();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes, 32);
    out.writeByteArray(1, value.unscaledValue().toByteArray());
    out.writeUInt32(2, value.precision());
    out.writeInt32(3, value.scale());
    out.flush();
    return bytes.toByteString();
  }
}
