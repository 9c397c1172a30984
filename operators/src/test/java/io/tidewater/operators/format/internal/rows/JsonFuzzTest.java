package io.tidewater.operators.format.internal.rows;

import static io.tidewater.operators.format.internal.rows.Fixtures.decoder;
import static io.tidewater.operators.format.internal.rows.Fixtures.record;
import static io.tidewater.operators.format.internal.rows.Fixtures.row;
import static io.tidewater.operators.format.internal.rows.Fixtures.show;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.apache.flink.table.data.GenericRowData;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class JsonFuzzTest {
  private static final long SEED = Long.getLong("seed", 20260302);
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();
  private static final List<ObjectWriter> WRITERS =
      List.of(
          MAPPER.writer(),
          MAPPER.writerWithDefaultPrettyPrinter(),
          MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII));
  private static final String[] FRAGMENTS =
      "{ } [ ] , : \" \\ \\ud800 \\udc00 - . 0 9 e999999999 null NaN \"f0\":1, \"x\":{}, ø"
          .split(" ", -1);

  private final Random random = new Random(SEED);
  private final RandomDocuments documents = new RandomDocuments(random);

  @BeforeAll
  static void printSeed() {
    System.out.println("JsonFuzzTest: -Dseed=" + SEED);
  }

  @Test
  void validDocumentsAgreeWithTheOracleAndDamagedOnesLeaveNoTrace() throws IOException {
    for (int shape = 0; shape < 300; shape++) {
      Struct type = documents.struct(4);
      List<Column> columns = new ArrayList<>();
      type.fields().forEach(field -> columns.add(Column.of(field.name(), field.type())));
      addLiftedColumns(type, List.of(), columns);
      Decoder decoder = decoder(Fixtures.shape(UnknownFields.KEEP, columns.toArray(Column[]::new)));

      for (int document = 0; document < 20; document++) {
        JsonNode tree = documents.object(type);
        String text = WRITERS.get(random.nextInt(WRITERS.size())).writeValueAsString(tree);
        GenericRowData row = row(decoder.decode(record(null, text.getBytes(UTF_8))));
        for (int i = 0; i < columns.size(); i++) {
          JsonNode field = tree.at("/" + String.join("/", columns.get(i).from()));
          assertThat(show(row.getField(i)))
              .as("%s in %s", columns.get(i), text)
              .isEqualTo(TreeOracle.value(columns.get(i).type(), field));
        }
        assertThat(show(row.getField(columns.size())))
            .as(text)
            .isEqualTo(TreeOracle.extra(type, tree).toString());

        for (int damage = 0; damage < 10; damage++) {
          assertSound(decoder, damaged(text.getBytes(UTF_8)));
        }
      }
    }
  }

  @Test
  void randomBytesNeverThrow() throws IOException {
    Decoder decoder = decoder(Fixtures.shape(UnknownFields.KEEP));
    for (int i = 0; i < 10_000; i++) {
      byte[] bytes = new byte[random.nextInt(12)];
      random.nextBytes(bytes);
      assertSound(decoder, bytes);
    }
  }

  @Test
  void timesInEverySpellingAgreeWithJavaAndDamagedOnesNeverThrow() throws IOException {
    ZoneId oslo = ZoneId.of("Europe/Oslo");
    String pattern = "d MMM uuuu HH:mm:ss.SSSSSS XXXXX";
    DateTimeFormatter formatter = DateTimeFormatter.ofPattern(pattern, Locale.US);
    Column column =
        Column.of("at", Simple.TIMESTAMPTZ)
            .with(Fixtures.options("unit=seconds;zone=Europe/Oslo;format=" + pattern));
    Decoder decoder = decoder(Fixtures.shape(UnknownFields.ADD, column));
    for (int i = 0; i < 2000; i++) {
      long micros = random.nextLong() >> random.nextInt(1, 20);
      ZonedDateTime time = Instant.EPOCH.plus(micros, ChronoUnit.MICROS).atZone(oslo);
      String spelling =
          switch (random.nextInt(3)) {
            case 0 -> BigDecimal.valueOf(micros, 6).toString();
            case 1 -> formatter.format(time);
            default -> time.toString();
          };
      byte[] value = ("{\"AT\":\"" + spelling + "\"}").getBytes(UTF_8);
      assertThat(show(row(decoder.decode(record(null, value))).getField(0)))
          .as(spelling)
          .isEqualTo(time.toInstant().toString());
      for (int damage = 0; damage < 5; damage++) {
        assertSound(decoder, damaged(value));
      }
    }
  }

  private void addLiftedColumns(Struct type, List<String> parent, List<Column> columns) {
    for (Field field : type.fields()) {
      List<String> path = new ArrayList<>(parent);
      path.add(field.name());
      if (random.nextInt(3) == 0) {
        columns.add(new Column("lifted" + columns.size(), field.type(), path));
      }
      if (field.type() instanceof Struct struct) {
        addLiftedColumns(struct, path, columns);
      }
    }
  }

  private byte[] damaged(byte[] bytes) {
    int cut = random.nextInt(bytes.length);
    int resume =
        random.nextInt(8) == 0 ? random.nextInt(bytes.length + 1) : cut + random.nextInt(2);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(bytes, 0, cut);
    if (random.nextBoolean()) {
      out.write(random.nextInt(256));
    } else {
      out.writeBytes(FRAGMENTS[random.nextInt(FRAGMENTS.length)].getBytes(UTF_8));
    }
    out.write(bytes, resume, bytes.length - resume);
    return out.toByteArray();
  }

  /** Either a strict parser takes the bytes too, or the reason is short and printable. */
  private static void assertSound(Decoder decoder, byte[] bytes) throws IOException {
    if (decoder.decode(record(null, bytes)) instanceof Decoded.Dead dead) {
      assertThat(dead.reason())
          .as(new String(bytes, UTF_8))
          .hasSizeBetween(10, 600)
          .doesNotContain("decoder failed", "\n", "Feature")
          .isEqualTo(new String(dead.reason().getBytes(UTF_8), UTF_8));
    } else {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      assertThat(MAPPER.readTree(text).isObject()).as(text).isTrue();
    }
  }
}
