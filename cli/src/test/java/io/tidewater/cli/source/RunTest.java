package io.tidewater.cli.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.cli.testing.CliProcess;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How {@code run} starts and ends, and what {@code status} says of it. */
class RunTest extends SourceCase {

  @Test
  void statusFollowsTheCommitsAndARunWithNothingNewMakesNoSnapshot() throws IOException {
    pipeline = new TestPipeline(BROKER, directory, BROKER.newName());
    assertThat(pipeline.status())
        .isEqualTo(
            Json.parse(
                """
                {"table": "shop.orders", "metadata_location": null, "snapshot_id": null,
                 "committed_at": null, "watermark": null, "offsets": {}, "epochs": {}, "gaps": [],
                 "counts": {"read": 0, "accepted": 0, "held": 0, "dead": 0, "ignored": 0, "late": 0},
                 "held_back_by": null, "idle_partitions": [],
                 "lateness_ms": {"p50": 0, "p99": 0, "max": 0},
                 "repair": {"read": 0, "accepted": 0, "held": 0, "dead": 0, "ignored": 0, "late": 0,
                            "backlog": 0},
                 "replay": {"read": 0, "accepted": 0, "held": 0, "dead": 0, "ignored": 0, "late": 0,
                            "backlog": 0},
                 "backfill": {"read": 0, "accepted": 0, "held": 0, "dead": 0, "ignored": 0, "late": 0}}
                """));
    assertThat(pipeline.command("status").exits(0).out()).contains("not created yet", "none yet");
    Path input =
        Files.write(directory.resolve("in.jsonl"), List.of(order("a", 1), order("b", 1), "bad"));

    Outcome first = pipeline.command("run", "--input", input, "--partitions", 2).exits(0);

    assertThat(first.out()).isEmpty();
    assertThat(first.err()).contains("Caught up.", "3 records in all: 2 accepted, 1 dead");
    JsonNode status = pipeline.status();
    assertThat(status.required("snapshot_id").asLong())
        .isEqualTo(pipeline.table().currentSnapshot().snapshotId());
    assertThat(Path.of(status.required("metadata_location").asText())).isRegularFile();
    assertThat(pipeline.command("status").exits(0).out())
        .contains("2020-03-02T08:59:40Z", "3 read, 2 accepted", pipeline.name() + " 0:2 1:1");

    pipeline.catchUp();
    assertThat(withoutMetadataFile(pipeline.status())).isEqualTo(withoutMetadataFile(status));
    pipeline.catchUp("--from-table");
    assertThat(withoutMetadataFile(pipeline.status())).isEqualTo(withoutMetadataFile(status));
  }

  /** Each start writes one, to shut out a killed job's late commit. */
  private static JsonNode withoutMetadataFile(JsonNode status) {
    return status.<ObjectNode>deepCopy().without("metadata_location");
  }

  @Test
  void sigtermCommitsWhatWasReadAndASecondRunIsRefusedUntilThen() throws Exception {
    createPipeline(1);
    pipeline
        .with("checkpoint-interval", "1h")
        .with("flink", "{execution.checkpointing.min-pause: 1h}");
    pipeline.send(0, order("a", 1), order("b", 1));
    try (CliProcess run = pipeline.cli().spawn(pipeline.arguments("run"))) {
      run.awaitNote("2 records read");
      assertThat(pipeline.tryToCatchUp().exits(1).err())
          .contains("Pipeline " + pipeline.name() + " is already running");
      JsonNode before = pipeline.status();
      assertThat(before.required("snapshot_id").isNull()).isTrue();
      assertThat(before.required("watermark").isNull()).isTrue();

      run.stop();

      Outcome outcome = run.outcome().exits(0);
      assertThat(outcome.out()).isEmpty();
      assertThat(outcome.err().lines())
          .allMatch(
              line -> line.matches("(Running |\\d+ records? read, |Stopping\\. |Stopped\\. ).*"));
    }
    assertThat(orders()).containsExactlyInAnyOrder("a:1", "b:1");
    assertThat(pipeline.status().required("watermark").asText()).isEqualTo("2020-03-02T08:59:40Z");
  }

  @Test
  void aMissingSourceTopicIsNamedAndNothingIsCreated() {
    pipeline = new TestPipeline(BROKER, directory, BROKER.newName());

    assertThat(pipeline.command("run").exits(1).err())
        .contains("Topic " + pipeline.name() + " does not exist", BROKER.address());

    assertThat(topics.partitions(pipeline.name())).isZero();
    assertThat(topics.partitions(pipeline.name() + ".dead")).isZero();
    assertThat(pipeline.status().required("metadata_location").isNull()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --parallelism 0                      | must be from 1 to 64
          --parallelism 65                     | must be from 1 to 64
          --parallelism many                   | --parallelism
          --partitions 2                       | require --input
          --envelope                           | require --input
          --topic other                        | require --input
          --input none.jsonl --partitions 0    | --partitions must be
          --input none.jsonl --topic other     | not one of the source topics
          --from-table --from-savepoint there  | not both
          --from-savepoint nowhere             | is not a savepoint
          """)
  void badOptionsAreBadUsage(String options, String message) {
    pipeline = new TestPipeline(BROKER, directory, BROKER.newName());

    assertThat(pipeline.command("run", (Object[]) options.split(" ")).exits(2).err())
        .contains(message);
  }
}
