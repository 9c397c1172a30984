package io.tidewater.cli.e2e;

import static io.tidewater.cli.e2e.Change.delete;
import static io.tidewater.cli.e2e.Change.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Another engine, which refuses equality deletes, sees the same rows as {@code scan}. */
@Tag("slow")
class PyIcebergTest {
  private static final String PYTHON = "TIDEWATER_PYICEBERG_PYTHON";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @ParameterizedTest(name = "format version {0}")
  @CsvSource({"2, PARQUET", "3, PUFFIN"})
  void readsTheSameRows(int format, FileFormat deleteFormat) throws Exception {
    String python = python();
    var types = new EveryType(format);
    List<List<Change>> commits =
        List.of(
            List.of(put("kept", 1), put("updated", 1), put("deleted", 1), put("moved", 1)),
            List.of(put("updated", 2), delete("deleted", 2)),
            List.of(put("moved", 2).onDay(1), put("updated", 3)));
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      pipeline
          .with("columns", types.columns())
          .withTable("partition-by: day(at), format-version: " + format);
      pipeline.send(0, put("nulls", 1).json());
      try (BackgroundCommand run = pipeline.start()) {
        int sent = 1;
        for (List<Change> changes : commits) {
          pipeline.send(0, changes.stream().map(types::filled).toArray(String[]::new));
          sent += changes.size();
          pipeline.awaitRead(run, sent);
        }
        run.stop().exits(0);
      }
      List<JsonNode> scanned = pipeline.rows();
      assertThat(scanned.stream().map(Change::ofRow))
          .containsExactlyInAnyOrder(
              put("nulls", 1), put("kept", 1), put("updated", 3), put("moved", 2).onDay(1));
      assertThat(TableFiles.deletes(pipeline.table()))
          .isNotEmpty()
          .allMatch(
              file ->
                  file.content() == FileContent.POSITION_DELETES && file.format() == deleteFormat);

      String metadata = pipeline.status().required("metadata_location").asText();
      try (var reader =
          new CliProcess(new ProcessBuilder(python, "src/test/python/print_table.py", metadata))) {
        assertThat(reader.outcome().exits(0).lines().stream().map(Json::parse))
            .containsExactlyInAnyOrderElementsOf(scanned);
      }
    }
  }

  @Test
  void progressOutlivesItsExpiryAndItsRollback() throws Exception {
    String python = python();
    try (var pipeline = new TestPipeline(BROKER, directory, 300).appending()) {
      pipeline.withTable("format-version: 2");
      send(pipeline, 0, 100);
      pipeline.catchUp();
      deleteAndExpire(python, pipeline, "revision = 7");
      send(pipeline, 100, 110);
      pipeline.catchUp("--from-table");
      assertThat(pipeline.rows()).hasSize(109);

      long target = pipeline.table().currentSnapshot().snapshotId();
      send(pipeline, 110, 120);
      pipeline.catchUp();
      deleteAndExpire(python, pipeline, "revision = 8", Long.toString(target));
      pipeline.catchUp("--from-table");
      assertThat(pipeline.cells("revision")).hasSize(118).doesNotHaveDuplicates();
      assertThat(pipeline.count("read")).isEqualTo(120);
      assertThat(pipeline.table().properties()).containsEntry("tidewater.progress.version", "2");
    }
  }

  private static void send(TestPipeline pipeline, int from, int to) {
    for (int number = from; number < to; number++) {
      pipeline.send(number, put("any", number).json());
    }
  }

  private static void deleteAndExpire(String python, TestPipeline pipeline, String... arguments)
      throws Exception {
    String database = pipeline.cli().home().resolve("catalog.db").toString();
    var engine =
        new ProcessBuilder(
            python, "src/test/python/change_table.py", database, TestPipeline.TABLE.toString());
    engine.command().addAll(List.of(arguments));
    try (var process = new CliProcess(engine)) {
      process.outcome().exits(0);
    }
    assertThat(pipeline.table().snapshots())
        .singleElement()
        .matches(only -> only.parentId() == null);
  }

  private static String python() {
    String python = System.getenv().getOrDefault(PYTHON, "");
    String advice = "Set " + PYTHON + " to a Python that has PyIceberg, as .ci/run does.";
    if ("true".equals(System.getenv("CI"))) {
      assertThat(python).as(advice).isNotEmpty();
    }
    assumeTrue(!python.isEmpty(), advice);
    return python;
  }
}
