package io.tidewater.jobs.decoding;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.table.columns.RowColumns;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.aggregator.ArgumentsAccessor;
import org.junit.jupiter.params.provider.CsvFileSource;

class DecodingFingerprintTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvFileSource(resources = "/fingerprints.txt", delimiter = '|', quoteCharacter = '`')
  void itIsWhatTheReleaseStored(ArgumentsAccessor line) throws IOException {
    String[] blocks = line.toList().stream().skip(1).map(Object::toString).toArray(String[]::new);
    Path file = Files.writeString(directory.resolve("p.yaml"), PipelineTexts.with(blocks));
    Pipeline pipeline =
        PipelineFile.read(file, Map.of("TIDEWATER_SECRET", "a".repeat(32))).pipeline();

    try (InMemoryCatalog planned = catalog();
        InMemoryCatalog released = catalog()) {
      TableSetup.plan(pipeline, planned).apply();
      TableIdentifier name = TableIdentifier.parse(pipeline.target().rowsTable().name());
      Table table = planned.loadTable(name);
      RowShape shape = RowColumns.of(pipeline, table).shape();
      if (shape.changeLog() != null) {
        released.createNamespace(name.namespace());
        table = released.createTable(name, withoutSourceNames(table.schema()));
      }

      assertThat(DecodingFingerprint.of(pipeline, shape, table)).isEqualTo(line.getString(0));
    }
  }

  /** The release's tables of change logs lack these two columns. */
  private static Schema withoutSourceNames(Schema schema) {
    Set<String> later = Set.of(SystemColumns.SOURCE_TABLE.name(), SystemColumns.SOURCE_NAME.name());
    return new Schema(
        schema.columns().stream().filter(column -> !later.contains(column.name())).toList());
  }

  private static InMemoryCatalog catalog() {
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize("memory", Map.of());
    return catalog;
  }
}
