package io.tidewater.operators.format.internal.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.format.internal.numbers.FieldRules;
import io.tidewater.operators.format.internal.numbers.NamePaths;
import io.tidewater.operators.protobuf.ProtoFile;
import io.tidewater.operators.protobuf.ProtobufEncoding;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A bare message, which Google's library writes and Tidewater reads. In JSON here, single quotes
 * stand for double.
 */
final class ProtoRecords {
  static final String PROTO3 =
      """
      syntax = "proto3";
      import "confluent/meta.proto";
      import "confluent/type/decimal.proto";
      import "google/protobuf/duration.proto";
      import "google/protobuf/empty.proto";
      import "google/protobuf/struct.proto";
      import "google/protobuf/timestamp.proto";
      import "google/protobuf/wrappers.proto";
      import "google/type/date.proto";
      import "google/type/money.proto";
      import "google/type/timeofday.proto";
      """;

  final Encoding.Reader reader;
  private final Descriptor descriptor;

  ProtoRecords(String text, String message, FieldRules rules) {
    this.descriptor = WrittenMessage.in("test.proto", text, Map.of(), message).descriptor();
    this.reader =
        ProtobufEncoding.bare(new ProtoFile("test.proto", text, Map.of()), message)
            .following(rules)
            .newReader();
  }

  /** The proto3 message {@code M}, with this body. */
  static ProtoRecords of(String body) {
    return of(body, FieldRules.AS_WRITTEN);
  }

  static ProtoRecords of(String body, FieldRules rules) {
    return new ProtoRecords(PROTO3 + "message M {" + body + "}", "M", rules);
  }

  /** The bytes of a value in Protobuf's text format. */
  byte[] write(String text) throws IOException {
    Message.Builder message = DynamicMessage.newBuilder(descriptor);
    TextFormat.merge(text, message);
    return message.buildPartial().toByteArray();
  }

  Payload payload(byte[] bytes) throws Exception {
    return reader.readValue(bytes, record(bytes));
  }

  String json(String text) throws Exception {
    return json(write(text));
  }

  String json(byte[] bytes) throws Exception {
    return text(payload(bytes)).replace('"', '\'');
  }

  static String text(Payload payload) {
    return UTF_8.decode(payload.toJson()).toString();
  }

  static KafkaRecord record(byte[] value) {
    return new KafkaRecord("orders", 0, 0, 0, 0, null, value);
  }

  static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.replace(" ", ""));
  }

  /** Paths with dots between their names. */
  static NamePaths paths(String... paths) {
    return new NamePaths(Stream.of(paths).map(path -> List.of(path.split("\\.", -1))).toList());
  }
}
