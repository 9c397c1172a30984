package io.tidewater.operators.format.internal.avro;

import static io.tidewater.operators.format.internal.avro.AvroRecords.field;
import static io.tidewater.operators.format.internal.avro.AvroRecords.json;
import static io.tidewater.operators.format.internal.avro.AvroRecords.record;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tidewater.operators.avro.AvroEncoding;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.format.internal.registry.FakeRegistry;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class AvroFuzzTest {
  private static final long SEED = Long.getLong("seed", 20260302);
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final List<String> PLAIN =
      List.of("'boolean'", "'int'", "'long'", "'float'", "'double'", "'string'", "'bytes'");
  private static final List<String> CONVERTED =
      List.of(
          "{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}",
          "{'type':'bytes','logicalType':'big-decimal'}",
          "{'type':'int','logicalType':'date'}",
          "{'type':'long','logicalType':'time-micros'}",
          "{'type':'long','logicalType':'timestamp-millis'}",
          "{'type':'long','logicalType':'local-timestamp-nanos'}",
          "{'type':'array','items':'null'}",
          "['null','Top']",
          "['int','string','Top']");

  @AutoClose private final FakeRegistry registry = new FakeRegistry();
  private final Encoding.Reader reader =
      new AvroEncoding(RegistryAccess.at(registry.url())).newReader();
  private final Random random = new Random(SEED);
  private int names;

  @BeforeAll
  static void printSeed() {
    System.out.println("AvroFuzzTest: -Dseed=" + SEED);
  }

  @Test
  void whatIsAcceptedIsWhatAvroReads() throws Exception {
    int refused = 0;
    for (int round = 0; round < 60; round++) {
      String text = randomRecord("Top", PLAIN, 2);
      Schema schema = AvroRecords.parse(text);
      int id = registry.add(text);
      for (Object value : new RandomData(schema, 5, random.nextLong())) {
        byte[] bytes = AvroRecords.of(id, schema, value);
        assertAgrees(schema, bytes);
        for (int i = 0; i < 10; i++) {
          try {
            assertAgrees(schema, damaged(bytes));
          } catch (BadValueException e) {
            refused++;
          }
        }
      }
    }
    assertThat(refused).isBetween(300, 2900);
  }

  @Test
  void anyBytesGiveJsonOrAReason() throws Exception {
    int accepted = 0;
    for (int round = 0; round < 100; round++) {
      int id = registry.add(randomRecord("Top", CONVERTED, 1));
      for (int i = 0; i < 300; i++) {
        byte[] noise = new byte[random.nextInt(12)];
        for (int at = 0; at < noise.length; at++) {
          noise[at] = (byte) (random.nextBoolean() ? random.nextInt(3) * 2 : random.nextInt());
        }
        try {
          assertThat(read(AvroRecords.framed(id, noise)).isObject()).isTrue();
          accepted++;
        } catch (BadValueException e) {
          assertThat(e.reason()).doesNotContainPattern("malformed \\((?!InvalidNumber)");
        }
      }
    }
    assertThat(accepted).isGreaterThan(100);
  }

  private void assertAgrees(Schema schema, byte[] bytes) throws Exception {
    JsonNode ours = read(bytes);
    Object theirs =
        new GenericDatumReader<>(schema)
            .read(null, DecoderFactory.get().binaryDecoder(bytes, 5, bytes.length - 5, null));
    assertThat(ours).isEqualTo(MAPPER.readTree(MAPPER.writeValueAsBytes(plain(theirs))));
  }

  private JsonNode read(byte[] bytes) throws Exception {
    return MAPPER.readTree(AvroRecords.text(reader.read(bytes)));
  }

  private static Object plain(Object value) {
    Map<String, Object> object = new TreeMap<>();
    if (value instanceof GenericRecord record) {
      record.getSchema().getFields().forEach(f -> object.put(f.name(), plain(record.get(f.pos()))));
      return object;
    }
    if (value instanceof Map<?, ?> map) {
      map.forEach((key, each) -> object.put(key.toString(), plain(each)));
      return object;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(AvroFuzzTest::plain).toList();
    }
    if (value instanceof Float number) {
      return number.doubleValue();
    }
    return value instanceof CharSequence ? value.toString() : value;
  }

  private byte[] damaged(byte[] bytes) {
    int at = random.nextInt(5, bytes.length);
    byte[] copy = Arrays.copyOf(bytes, random.nextInt(5) == 0 ? at + 1 : bytes.length);
    copy[at] = (byte) random.nextInt();
    return copy;
  }

  private String randomRecord(String name, List<String> leaves, int depth) {
    return record(
        name,
        IntStream.range(0, random.nextInt(1, 4))
            .mapToObj(i -> field("f" + i, randomType(leaves, depth)))
            .toArray(String[]::new));
  }

  private String randomType(List<String> leaves, int depth) {
    return switch (depth == 0 ? -1 : random.nextInt(7)) {
      case 0 -> randomRecord("R" + names++, leaves, depth - 1);
      case 1 -> json("{'type':'array','items':" + randomType(leaves, depth - 1) + "}");
      case 2 -> json("{'type':'map','values':" + randomType(leaves, depth - 1) + "}");
      case 3 -> "['null'," + randomRecord("R" + names++, leaves, depth - 1) + "]";
      default -> leaves.get(random.nextInt(leaves.size()));
    };
  }
}
