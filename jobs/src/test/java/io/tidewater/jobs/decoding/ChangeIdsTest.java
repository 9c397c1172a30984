package io.tidewater.jobs.decoding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A rollup counts each id once, so rows that share a position must not share an id. */
class ChangeIdsTest {
  @TempDir Path directory;
  private long offset;

  @ParameterizedTest
  @CsvSource({"'', true", "'', false", "'drop: [email]', true", "'drop: [email]', false"})
  void insertsOfOneCopyDifferThoughTheirColumnsAreEqual(String privacy, boolean hasKey)
      throws IOException {
    SampleDecoder rollup = rollup(privacy);
    String first = id(rollup, "c", 1, "a@example.com", hasKey);

    assertThat(id(rollup, "c", 2, "a@example.com", hasKey)).isNotEqualTo(first);
    assertThat(id(rollup, "c", 1, "a@example.com", hasKey)).isEqualTo(first);
  }

  @Test
  void aDroppedValueHasNoPartInAnId() throws IOException {
    SampleDecoder rollup = rollup("drop: [email]");

    assertThat(id(rollup, "c", 1, "a@example.com", true))
        .isEqualTo(id(rollup, "c", 1, "b@example.com", true));
  }

  @Test
  void snapshotRowsDifferThoughTheirKeyIsDropped() throws IOException {
    SampleDecoder rollup = rollup("drop: [id]");

    // A row that equals the first would be taken for the start of another snapshot.
    id(rollup, "r", 1, "first@example.com", true);

    assertThat(id(rollup, "r", 2, "a@example.com", true))
        .isNotEqualTo(id(rollup, "r", 3, "a@example.com", true));
  }

  private SampleDecoder rollup(String privacy) throws IOException {
    String file =
        """
        name: orders
        job: rollup
        source: {topics: [orders], format: debezium-json}
        columns: {city: string, at: timestamptz}
        unknown-fields: ignore
        event-time: {column: at}
        rollup: {window: {tumbling: 1h}, group-by: city, aggregates: {n: count()}}
        table: {name: shop.orders}
        """;
    Path path = directory.resolve("pipeline.yaml");
    Files.writeString(path, file + (privacy.isEmpty() ? "" : "privacy: {" + privacy + "}"));
    return new SampleDecoder(PipelineFile.read(path, Map.of()));
  }

  private String id(SampleDecoder rollup, String op, int id, String email, boolean hasKey) {
    String change =
        "{'op':'%s','source':{'table':'orders','lsn':7,'ts_ms':1772445600000},'after':{'id':%d,'email':'%s','city':'Oslo','at':'2026-03-02T10:00:00Z'}}"
            .formatted(op, id, email)
            .replace('\'', '"');
    byte[] key = hasKey ? "{\"id\":%d}".formatted(id).getBytes(UTF_8) : null;
    Decoded decoded =
        rollup.decode(
            new KafkaRecord(
                "orders", 0, offset++, 0, System.currentTimeMillis(), key, change.getBytes(UTF_8)));
    assertThat(decoded).isInstanceOf(Decoded.Row.class);
    Decoded.Row row = (Decoded.Row) decoded;
    Schema schema = rollup.schemaOf(row);
    return row.row()
        .getString(schema.columns().indexOf(schema.findField("_source_change")))
        .toString();
  }
}
