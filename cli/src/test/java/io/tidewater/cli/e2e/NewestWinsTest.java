package io.tidewater.cli.e2e;

import static io.tidewater.cli.e2e.Change.delete;
import static io.tidewater.cli.e2e.Change.put;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.cli.e2e.Orders.Job;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The newest version of a key wins, however its changes arrive. */
@Tag("slow")
class NewestWinsTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @ParameterizedTest(name = "format version {0}")
  @ValueSource(ints = {2, 3})
  void acrossCheckpointsCompactionsAndRestarts(int format) throws IOException {
    try (var orders = new Orders(BROKER, directory, Job.UPSERT)) {
      TestPipeline pipeline = orders.pipeline;
      pipeline.withTable("partition-by: day(at), format-version: " + format);
      try (BackgroundCommand run = pipeline.start("--parallelism", 2)) {
        orders.commit(
            run,
            put("two checkpoints", 3).onDay(1),
            put("restart", 3).onDay(1),
            put("moved", 1).onDay(0),
            put("deleted", 1).onDay(1),
            delete("deleted first", 2));
        orders.commit(
            run,
            put("two checkpoints", 2).onDay(1),
            put("moved", 3).onDay(1),
            delete("deleted", 5),
            put("deleted first", 1));
        orders.commit(run, put("moved", 2).onDay(0));
        run.stop().exits(0);
      }
      List<Change> survivors =
          List.of(
              put("moved", 3).onDay(1),
              put("restart", 3).onDay(1),
              put("two checkpoints", 3).onDay(1));
      assertThat(orders.rows()).isEqualTo(survivors);

      TableFiles.compact(pipeline.table());
      assertThat(TableFiles.data(pipeline.table())).hasSize(1);
      assertThat(TableFiles.deletes(pipeline.table())).isEmpty();
      try (BackgroundCommand run = pipeline.start()) {
        orders.commit(run, put("restart", 2), put("deleted", 4));
        assertThat(orders.rows()).isEqualTo(survivors);

        TableFiles.compact(pipeline.table());
        orders.commit(run, put("deleted", 6), put("moved", 4).onDay(2));
        run.stop().exits(0);
      }
      assertThat(orders.rows()).contains(put("deleted", 6));
      orders.assertComplete();
    }
  }

  @Test
  void withinOneCheckpointAcrossFlushesAndFiles() throws IOException {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      pipeline.with("checkpoint-interval", "1000d").with("maintenance", "{target-file-size: 1KB}");
      pipeline.send(
          0,
          put("disorder", 3).json(),
          put("disorder", 2).json(),
          delete("gone", 2).json(),
          put("gone", 1).json());
      // Together, more than a writer buffers.
      String padding = "x".repeat(900_000);
      int rounds = 90;
      for (int round = 1; round <= rounds; round++) {
        ObjectNode large = (ObjectNode) Json.parse(put("large " + round, 1).json());
        pipeline.send(0, put("hot", round).json(), large.put("padding", padding).toString());
      }
      pipeline.send(0, put("hot", 1).json());

      pipeline.catchUp();

      Table table = pipeline.table();
      assertThat(table.snapshots()).hasSize(1);
      assertThat(TableFiles.deletes(table)).as("the hot key reached a file twice").isNotEmpty();
      assertThat(pipeline.rows().stream().map(Change::ofRow))
          .hasSize(rounds + 2)
          .containsOnlyOnce(put("hot", rounds), put("disorder", 3));
    }
  }

  @Test
  void oddKeysStayApartAndTheirFilesStayInTheTable() throws IOException {
    List<List<String>> keys = new ArrayList<>(List.of(List.of("ab", "c"), List.of("a", "bc")));
    for (String odd :
        List.of(
            "a/b",
            "a%2Fb",
            "..",
            "../../../../../out",
            "/",
            "",
            " ",
            "null",
            "🌊",
            "🌊".repeat(200))) {
      keys.add(List.of(odd, "x"));
      keys.add(List.of("x", odd));
    }
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      pipeline
          .with("columns", "{id: string, line: string, revision: long, at: timestamptz}")
          .with("upsert", "{key: [id, line], order-by: revision}")
          .withTable("partition-by: [id, line]");
      for (int revision = 1; revision <= 2; revision++) {
        for (List<String> key : keys) {
          ObjectNode value = (ObjectNode) Json.parse(put(key.get(0), revision).json());
          pipeline.send(0, value.put("line", key.get(1)).toString());
        }
        pipeline.catchUp("--parallelism", revision);
      }

      List<JsonNode> rows = pipeline.rows();
      assertThat(
              rows.stream().map(row -> List.of(row.get("id").asText(), row.get("line").asText())))
          .containsExactlyInAnyOrderElementsOf(keys);
      assertThat(rows).allMatch(row -> row.get("revision").asInt() == 2);
      Path folder = Path.of(pipeline.table().location());
      try (Stream<Path> all = Files.walk(directory)) {
        assertThat(all.filter(file -> file.toString().matches(".*\\.(parquet|puffin)")))
            .isNotEmpty()
            .allMatch(file -> file.startsWith(folder));
      }
      assertThat(TableFiles.data(pipeline.table()))
          .allMatch(file -> Path.of(file.location()).normalize().startsWith(folder));
    }
  }
}
