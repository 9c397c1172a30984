package io.tidewater.operators.format.internal.protobuf;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.numbers.FieldRules;
import io.tidewater.operators.format.internal.numbers.NamePaths;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import io.tidewater.operators.input.InputFormat;
import io.tidewater.operators.protobuf.ProtoFile;
import io.tidewater.operators.protobuf.ProtobufEncoding;
import io.tidewater.watermarks.FutureGuard;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
@Tag("slow")
class ProtobufFuzzTest {
  private static final long SEED = Long.getLong("seed", 20260302);
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final FieldRules WITHOUT_UNKNOWN =
      new FieldRules(NumberStore.NONE, NamePaths.NONE, NamePaths.NONE, false);

  private final Random random = new Random(SEED);

  @BeforeAll
  static void printSeed() {
    System.out.println("ProtobufFuzzTest: -Dseed=" + SEED);
  }

  @Test
  void readsWhatGooglesLibraryWrote() throws Exception {
    for (int round = 0; round < 60; round++) {
      var schema = new RandomMessages(random, round % 2 == 0);
      var records = new ProtoRecords(schema.text, "M0", WITHOUT_UNKNOWN);
      for (int i = 0; i < 5; i++) {
        ByteString one = schema.next().toByteString();
        assertAgrees(schema, records, one.toByteArray());
        // Messages that are joined count as one, merged.
        assertAgrees(schema, records, one.concat(schema.next().toByteString()).toByteArray());
      }
    }
  }

  @Test
  void damagedBytesAreRefusedOrReadAsGooglesLibraryReadsThem() throws Exception {
    int accepted = 0;
    int refused = 0;
    for (int round = 0; round < 40; round++) {
      var schema = new RandomMessages(random, true);
      var records = new ProtoRecords(schema.text, "M0", WITHOUT_UNKNOWN);
      for (int i = 0; i < 40; i++) {
        try {
          assertAgrees(schema, records, damaged(schema.next().toByteArray()));
          accepted++;
        } catch (BadValueException e) {
          refused++;
        }
      }
    }
    assertThat(List.of(accepted, refused)).allMatch(count -> count > 200);
  }

  @Test
  void anyBytesGiveARowOrADeadLetter() throws Exception {
    String body =
        """
        google.protobuf.Timestamp at = 1; confluent.type.Decimal price = 2; google.type.Date day = 3;
        google.type.TimeOfDay time = 4; google.protobuf.Duration took = 5; google.protobuf.Struct more = 6;
        map<sint32, M> children = 7; repeated uint64 counts = 8; google.protobuf.StringValue note = 9;
        """;
    byte[] sound =
        ProtoRecords.of(body)
            .write(
                """
                at {seconds: 1772445600 nanos: 1000} price {value: "\\x12\\x34" scale: 2} day {year: 2026 month: 3 day: 2}
                time {hours: 9 nanos: 1000} took {seconds: 5} more {fields {key: "a" value {list_value {values {number_value: 1}}}}}
                children {key: -1 value {note {value: "x"}}} counts: [1, 2] note {value: "y"}
                """);
    RowShape shape =
        RowShape.builder()
            .column("at", ColumnType.Simple.TIMESTAMPTZ)
            .column("price", new ColumnType.Decimal(38, 18))
            .column("day", ColumnType.Simple.DATE)
            .column("time", ColumnType.Simple.TIME)
            .unknownFields(RowShape.UnknownFields.KEEP)
            .eventTime("at")
            .build();
    Encoding encoding =
        ProtobufEncoding.bare(
            new ProtoFile("m.proto", ProtoRecords.PROTO3 + "message M {" + body + "}", Map.of()),
            "M");
    RecordFormat.Decoder decoder =
        InputFormat.of(shape, new FutureGuard(Duration.ofDays(36_500)), encoding).newDecoder();
    int rows = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] noise = new byte[random.nextInt(16)];
      random.nextBytes(noise);
      Decoded decoded =
          decoder.decode(ProtoRecords.record(i % 4 == 0 ? noise : damaged(damaged(sound))));
      if (decoded instanceof Decoded.Dead dead) {
        assertThat(dead.reason()).doesNotContain("decoder failed");
      } else {
        assertThat(decoded).isInstanceOf(Decoded.Row.class);
        rows++;
      }
    }
    assertThat(rows).isBetween(200, 15_000);
  }

  private byte[] damaged(byte[] bytes) {
    if (bytes.length == 0) {
      return bytes;
    }
    int at = random.nextInt(bytes.length);
    byte[] copy = Arrays.copyOf(bytes, random.nextInt(5) == 0 ? at + 1 : bytes.length);
    copy[at] = (byte) random.nextInt();
    return copy;
  }

  private static void assertAgrees(RandomMessages schema, ProtoRecords records, byte[] bytes)
      throws Exception {
    JsonNode ours = withTextsOpened(MAPPER.readTree(ProtoRecords.text(records.payload(bytes))));
    JsonNode theirs =
        MAPPER.readTree(
            MAPPER.writeValueAsBytes(plain(DynamicMessage.parseFrom(schema.top, bytes))));
    assertThat(ours).as(schema.text).isEqualTo(theirs);
  }

  /** A message inside itself is a string of JSON. */
  private static JsonNode withTextsOpened(JsonNode node) {
    if (node.isObject()) {
      var object = MAPPER.createObjectNode();
      node.forEachEntry((name, value) -> object.set(name, withTextsOpened(value)));
      return object;
    } else if (node.isArray()) {
      return MAPPER
          .createArrayNode()
          .addAll(node.valueStream().map(ProtobufFuzzTest::withTextsOpened).toList());
    }
    try {
      return node.asText().matches("(?s)\\{(\"f.*)?}") ? MAPPER.readTree(node.asText()) : node;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, Object> plain(Message message) {
    Map<String, Object> fields = new HashMap<>();
    for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
      Object value = message.getField(field);
      if (field.isMapField()) {
        FieldDescriptor key = field.getMessageType().findFieldByName("key");
        FieldDescriptor held = field.getMessageType().findFieldByName("value");
        Map<String, Object> entries = new HashMap<>();
        for (Object each : (List<?>) value) {
          Message entry = (Message) each;
          entries.put(
              plain(key, entry.getField(key)).toString(), plain(held, entry.getField(held)));
        }
        fields.put(field.getName(), entries);
      } else if (field.isRepeated()) {
        fields.put(
            field.getName(), ((List<?>) value).stream().map(each -> plain(field, each)).toList());
      } else if (!field.hasPresence() || message.hasField(field)) {
        fields.put(field.getName(), plain(field, value));
      }
    }
    return fields;
  }

  private static Object plain(FieldDescriptor field, Object value) {
    return switch (field.getType()) {
      case UINT32, FIXED32 -> Integer.toUnsignedLong((int) value);
      case UINT64, FIXED64 -> new BigInteger(Long.toUnsignedString((long) value));
      case FLOAT -> (double) (float) value;
      case BYTES -> ((ByteString) value).toByteArray();
      case ENUM -> {
        EnumValueDescriptor symbol = (EnumValueDescriptor) value;
        yield symbol.getIndex() < 0 ? Integer.toString(symbol.getNumber()) : symbol.getName();
      }
      case MESSAGE -> plain((Message) value);
      default -> value;
    };
  }
}
