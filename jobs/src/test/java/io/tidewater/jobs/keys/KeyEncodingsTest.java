package io.tidewater.jobs.keys;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyEncodingsTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          format: json                                                                 | ConnectJson
          format: debezium-json                                                        | ConnectJson
          format: debezium-json, key-format: avro, schema-registry: 'http://localhost' | AvroEncoding
          format: debezium-avro, key-format: string, schema-registry: 'http://localhost' | AvroEncoding
          format: debezium-protobuf, schema-registry: 'http://localhost'               | ProtobufEncoding
          format: json-schema                                                          | JsonSchemaEncoding
          """)
  void keysAreWrittenAsStatedOrElseAsTheValuesAre(String source, String encoding)
      throws IOException {
    String file =
        "{name: p, job: upsert, source: {topics: [t], %s}, columns: {id: string}, event-time: {column: _kafka_timestamp}, upsert: {key: id}, table: {name: d.t}}";
    Path path = Files.writeString(directory.resolve("p.yaml"), file.formatted(source));

    assertThat(
            KeyEncodings.ofFields(PipelineFile.read(path, Map.of()).pipeline(), NumberStore.NONE)
                .getClass()
                .getSimpleName())
        .isEqualTo(encoding);
  }
}
