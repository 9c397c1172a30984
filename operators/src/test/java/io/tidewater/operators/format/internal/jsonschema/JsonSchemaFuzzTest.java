package io.tidewater.operators.format.internal.jsonschema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.connect.ConnectRows;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.recognition.FormatGuesser;
import io.tidewater.operators.format.internal.registry.FakeRegistry;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.input.InputFormat;
import io.tidewater.operators.jsonschema.JsonSchemaEncoding;
import io.tidewater.watermarks.FutureGuard;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Any schema and any bytes give a row or a dead letter, and no other exception. */
@Timeout(120)
class JsonSchemaFuzzTest {
  private static final List<String> NAMES =
      List.of("a", "b", "A", "", "scale", "value", "after", "payload");
  private static final List<String> SCALARS =
      List.of(
          "null",
          "true",
          "7",
          "-0",
          "1e400",
          "99999999999999999999",
          "'x'",
          "'BOI='",
          "'2026-03-02'",
          "'\\ud800'");
  private static final List<String> KEYWORDS =
      List.of(
          "'type':'integer'",
          "'type':['null','string','object']",
          "'type':7",
          "'type':'array'",
          "'format':'date'",
          "'$ref':'#'",
          "'$ref':'#/properties/a'",
          "'$ref':'#/%'",
          "'$ref':'#x'",
          "'$id':'#x'",
          "'$id':'urn:a b'",
          "'$id':'../c'",
          "'enum':[1,'a',{}]",
          "'enum':3",
          "'properties':[]",
          "'oneOf':{}",
          "'connect.index':'x'",
          "'type':'integer','title':'org.apache.kafka.connect.data.Timestamp'",
          "'type':'string','connect.type':'bytes','title':'org.apache.kafka.connect.data.Decimal','connect.parameters':{'scale':'-99999'}");
  private static final RowShape SHAPE =
      new RowShape(
          List.of(Column.of("a", ColumnType.Simple.STRING)),
          RowShape.UnknownFields.KEEP,
          "_kafka_timestamp",
          List.of(),
          List.of(),
          Set.of(),
          null);

  private final long seed = Long.getLong("seed", 20260302);
  private final Random random = new Random(seed);

  @BeforeEach
  void printSeed() {
    System.out.println("JsonSchemaFuzzTest: -Dseed=" + seed);
  }

  @Test
  void anySchemaReadsAnyValue() {
    try (var registry = new FakeRegistry()) {
      String url = registry.url();
      RecordFormat.Decoder decoder =
          decoder(JsonSchemaEncoding.typed(() -> RegistryAccess.at(url)));
      int rows = 0;
      for (int round = 0; round < 100; round++) {
        int id = registry.add(JsonSchemaTest.entry(schema(3)));
        for (int i = 0; i < 30; i++) {
          rows += rowsOf(decoder, damaged(JsonSchemaTest.framed(id, object(3, this::value)), 5));
        }
      }
      assertThat(rows).as("seed %s", seed).isPositive();
    }
  }

  @Test
  void anyFrameGivesARowOrADeadLetter() {
    RecordFormat.Decoder decoder = decoder(JsonSchemaEncoding.withoutRegistry());
    int rows = 0;
    for (int i = 0; i < 3000; i++) {
      rows += rowsOf(decoder, damaged(JsonSchemaTest.framed(1, object(3, this::value)), 0));
    }
    assertThat(rows).as("seed %s", seed).isPositive();
  }

  @Test
  void anyWrapperGivesARowOrADeadLetter() {
    RecordFormat.Decoder decoder = decoder(new ConnectRows());
    List<String> schemas =
        List.of(
            "null",
            "{'type':'string'}",
            "{'type':'struct','fields':[{'field':'a','type':'string'},{'field':'b','type':'int32'}]}");
    int rows = 0;
    for (int i = 0; i < 3000; i++) {
      String record = "{'schema':%s,'payload':%s}".formatted(pick(schemas), value(2));
      rows += rowsOf(decoder, damaged(record.replace('\'', '"').getBytes(UTF_8), 0));
    }
    assertThat(rows).as("seed %s", seed).isPositive();
  }

  private int rowsOf(RecordFormat.Decoder decoder, byte[] value) {
    var record = new KafkaRecord("t", 0, 0, 0, System.currentTimeMillis(), null, value);
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    Decoded decoded = decoder.decode(record);
    // The first record also loads the classes of the registry's client.
    assertThat(threads.getCurrentThreadAllocatedBytes() - before)
        .as("seed %s", seed)
        .isLessThan(64 << 20);
    assertThat(decoded).as("seed %s", seed).isInstanceOfAny(Decoded.Row.class, Decoded.Dead.class);
    if (decoded instanceof Decoded.Dead dead) {
      assertThat(dead.reason()).as("seed %s", seed).doesNotContain("decoder failed");
      var unused = new FormatGuesser("json", JsonPayload::of).otherFormatOf(record);
      return 0;
    }
    return 1;
  }

  private static RecordFormat.Decoder decoder(Encoding encoding) {
    return InputFormat.of(SHAPE, FutureGuard.DEFAULT, encoding).newDecoder();
  }

  /** One in three is cut short, or has a wrong byte after those that are spared. */
  private byte[] damaged(byte[] bytes, int spared) {
    int place = spared + random.nextInt(bytes.length - spared);
    int damage = random.nextInt(6);
    if (damage == 0) {
      bytes[place] = (byte) random.nextInt(256);
    }
    return damage == 1 ? Arrays.copyOf(bytes, place) : bytes;
  }

  private String schema(int depth) {
    List<String> keywords = new ArrayList<>();
    for (int i = random.nextInt(3); i >= 0; i--) {
      keywords.add(
          switch (depth == 0 ? -1 : random.nextInt(7)) {
            case 0, 1 -> "'properties':" + object(depth, this::schema);
            case 2 -> pick(List.of("'items':", "'additionalProperties':")) + schema(depth - 1);
            case 3 ->
                "'%s':[%s,%s]"
                    .formatted(
                        pick(List.of("oneOf", "anyOf", "allOf")),
                        schema(depth - 1),
                        schema(depth - 1));
            default -> pick(KEYWORDS);
          });
    }
    return "{" + String.join(",", keywords) + "}";
  }

  private String value(int depth) {
    return switch (depth == 0 ? -1 : random.nextInt(4)) {
      case 0 -> object(depth, this::value);
      case 1 -> "[" + value(depth - 1) + "," + value(depth - 1) + "]";
      default -> pick(SCALARS);
    };
  }

  private String object(int depth, IntFunction<String> member) {
    return IntStream.range(0, random.nextInt(4))
        .mapToObj(i -> "'" + pick(NAMES) + "':" + member.apply(depth - 1))
        .collect(joining(",", "{", "}"));
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
