package io.tidewater.cli.scan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ChangesTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  @Test
  void applyingThemToOneSnapshotGivesTheOtherAcrossACompaction() {
    pipeline = new TestPipeline(BROKER, directory, 1);
    pipeline.send(
        0, event("kept", 1, "set"), event("updated", 1, "set"), event("deleted", 1, "set"));
    pipeline.catchUp();
    long first = pipeline.table().currentSnapshot().snapshotId();
    pipeline.send(
        0, event("updated", 2, "set"), event("brief", 1, "set"), event("inserted", 1, "set"));
    pipeline.catchUp();
    long second = pipeline.table().currentSnapshot().snapshotId();
    assertThat(pipeline.command("maintain", "--once").exits(0).out()).contains("rewrote");
    assertThat(pipeline.command("changes", "--from-snapshot", second).exits(0).out()).isEmpty();
    pipeline
        .table()
        .updateSchema()
        .addColumn("note", Types.StringType.get())
        .renameColumn("id", "order")
        .commit();
    pipeline.send(
        0, event("updated", 3, "set"), event("brief", 2, "delete"), event("deleted", 2, "delete"));
    pipeline.catchUp();

    Map<JsonNode, JsonNode> rows = new HashMap<>();
    pipeline.command("scan", "--as-of", first).exits(0).lines().stream()
        .map(Json::parse)
        .forEach(row -> rows.put(row.required("order"), row));
    List<String> ops = new ArrayList<>();
    for (String line : pipeline.command("changes", "--from-snapshot", first).exits(0).lines()) {
      JsonNode change = Json.parse(line);
      JsonNode key = change.at("/key/order");
      JsonNode replaced =
          change.required("after").isNull()
              ? rows.remove(key)
              : rows.put(key, change.required("after"));
      assertThat(String.valueOf(replaced)).isEqualTo(change.required("before").toString());
      ops.add(change.required("op").asText() + " " + key.asText());
    }
    assertThat(rows.values()).containsExactlyInAnyOrderElementsOf(pipeline.rows());
    assertThat(ops).containsExactly("delete deleted", "insert inserted", "update updated");

    assertThat(
            pipeline
                .command("changes", "--from-snapshot", first, "--to-snapshot", second)
                .exits(0)
                .err())
        .contains("2 inserted, 1 updated and 0 deleted");
    assertThat(pipeline.command("changes", "--from-snapshot", 17).exits(1).err())
        .contains("no snapshot 17");
    pipeline.command("changes", "--from-snapshot", "yesterday").exits(2);
    Instant then = Instant.ofEpochMilli(pipeline.table().snapshot(first).timestampMillis());
    assertThat(pipeline.cells("order", "--as-of", then))
        .containsExactly("deleted", "kept", "updated");
    pipeline.command("scan", "--as-of", then.minus(Duration.ofHours(1))).exits(1);
  }

  @Test
  void followPrintsTheRowsAndThenEachChangeUntilItIsStopped() {
    pipeline = new TestPipeline(BROKER, directory, 1);
    pipeline.send(0, event("a", 1, "set"), event("b", 1, "set"));
    pipeline.catchUp();
    long first = pipeline.table().currentSnapshot().snapshotId();
    pipeline.command("changes").exits(2);
    pipeline.command("changes", "--follow", "--from-snapshot", first).exits(2);

    try (BackgroundCommand follow =
        pipeline.cli().start(pipeline.arguments("changes", "--follow"))) {
      follow.awaitOutput("insert");
      pipeline.send(0, event("a", 2, "set"));
      pipeline.catchUp();
      follow.awaitOutput("update");
      List<String> between = pipeline.command("changes", "--from-snapshot", first).exits(0).lines();
      pipeline.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
      follow.awaitOutput("{\"op\":\"delete\",\"key\":{\"id\":\"a\"}");
      follow.awaitOutput("{\"op\":\"delete\",\"key\":{\"id\":\"b\"}");

      List<String> lines = follow.stop().exits(0).lines();
      assertThat(lines)
          .map(line -> Json.parse(line).required("op").asText())
          .containsExactly("insert", "insert", "update", "delete", "delete");
      assertThat(between).containsExactly(lines.get(2));
    }
  }

  private static String event(String id, int revision, String op) {
    return Json.text(
        Map.of("id", id, "revision", revision, "op", op, "at", "2020-03-02T10:00:00Z"));
  }
}
