package io.tidewater.cli.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** An upsert pipeline, and the revision that each of its rows must have. */
abstract class MaintainCase {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  TestPipeline pipeline;
  final Map<String, Long> expected = new TreeMap<>();
  private long sent;

  @BeforeEach
  void createPipeline() {
    pipeline = new TestPipeline(BROKER, directory, 1).with("checkpoint-interval", "50ms");
  }

  @AfterEach
  void closePipeline() {
    pipeline.close();
  }

  void put(String id, long revision) {
    send(id, revision, "put");
    expected.put(id, revision);
  }

  void delete(String id, long revision) {
    send(id, revision, "delete");
    expected.remove(id);
  }

  /** Each revision is a second later. */
  void send(String id, long revision, String op) {
    String at = Instant.parse("2020-01-01T12:00:00Z").plusSeconds(revision).toString();
    pipeline.send(0, Json.text(Map.of("id", id, "revision", revision, "at", at, "op", op)));
    sent++;
  }

  void awaitCommit(BackgroundCommand run) {
    pipeline.awaitRead(run, sent);
  }

  /** Three commits, with an update and a delete, and with ids in no order. */
  void writeSmallFiles() {
    put("m", 1);
    put("gone", 1);
    try (BackgroundCommand run = pipeline.start()) {
      awaitCommit(run);
      put("z", 2);
      delete("gone", 2);
      awaitCommit(run);
      put("a", 3);
      put("m", 3);
      awaitCommit(run);
      run.stop().exits(0);
    }
  }

  Outcome maintainOnce() {
    return pipeline.command("maintain", "--once").exits(0);
  }

  void assertComplete() {
    assertThat(pipeline.rows())
        .map(row -> Map.entry(row.get("id").asText(), row.get("revision").asLong()))
        .containsExactlyInAnyOrderElementsOf(expected.entrySet());
    assertThat(pipeline.count("read")).isEqualTo(sent);
  }

  Table table(String suffix) {
    return pipeline.catalog().loadTable(TableIdentifier.parse(TestPipeline.TABLE + suffix));
  }

  static long dataFiles(Table table) {
    return total(table, SnapshotSummary.TOTAL_DATA_FILES_PROP);
  }

  static long total(Table table, String name) {
    return Long.parseLong(table.currentSnapshot().summary().getOrDefault(name, "-1"));
  }

  List<Path> warehouseFiles() throws IOException {
    try (Stream<Path> files = Files.walk(pipeline.cli().home().resolve("warehouse"))) {
      return files.filter(Files::isRegularFile).toList();
    }
  }
}
