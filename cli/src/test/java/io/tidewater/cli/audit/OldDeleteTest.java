package io.tidewater.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.sinks.model.TombstoneTable;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A delete's age excuses a row that came back only if the file lets tombstones expire. */
@Tag("slow")
class OldDeleteTest {
  private static final String UPSERT =
      "{key: id, order-by: revision, delete-when: {field: op, equals: delete}%s}";
  private static final String EVENT =
      "{\"id\": \"a\", \"revision\": %d, \"op\": \"%s\", \"at\": \"2020-01-01T00:00:00Z\"}";

  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void aKeyThatCameBackIsAFaultByDefault() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      long longAgo = Instant.now().minus(Duration.ofDays(400)).toEpochMilli();
      byte[] delete = EVENT.formatted(5, "delete").getBytes(UTF_8);
      pipeline.send(List.of(new ProducerRecord<>(pipeline.name(), 0, longAgo, null, delete)));
      pipeline.catchUp();
      assertThat(TombstoneTable.retention(tombstones(pipeline))).isEmpty();

      pipeline.with("upsert", UPSERT.formatted(", tombstone-retention: 1ms"));
      assertThat(pipeline.command("maintain", "--once").exits(0).out())
          .contains("1 delete markers");
      pipeline.with("upsert", UPSERT.formatted("")).send(0, EVENT.formatted(4, "put"));
      pipeline.catchUp();

      assertThat(TombstoneTable.retention(tombstones(pipeline))).isEmpty();
      assertThat(pipeline.cells("id revision")).containsExactly("a 4");
      pipeline.command("audit").exits(1);
      pipeline.with("upsert", UPSERT.formatted(", tombstone-retention: 30d"));
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void replayLeavesOutWhatIsOlderThanTheTombstonesThatWereKept() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1)) {
      long longAgo = Instant.now().minus(Duration.ofDays(400)).toEpochMilli();
      byte[] update = EVENT.formatted(4, "put").getBytes(UTF_8);
      String columns = "{id: string, revision: %s, at: timestamptz}";
      pipeline
          .with("columns", columns.formatted("{type: long, min: 5}"))
          .with("upsert", UPSERT.formatted(", tombstone-retention: 1ms"));
      pipeline.send(List.of(new ProducerRecord<>(pipeline.name(), 0, longAgo, null, update)));
      pipeline.send(0, EVENT.formatted(5, "delete"));
      pipeline.catchUp("--no-maintain");
      assertThat(pipeline.command("maintain", "--once").exits(0).out())
          .contains("1 delete markers");

      pipeline.with("columns", columns.formatted("long")).with("upsert", UPSERT.formatted(""));
      pipeline.catchUp("--no-maintain");
      pipeline.command("replay", "--until-caught-up").exits(0);

      assertThat(pipeline.count("dead")).isOne();
      assertThat(pipeline.cells("id revision")).isEmpty();
      pipeline.command("audit").exits(0);
    }
  }

  private static Table tombstones(TestPipeline pipeline) {
    return pipeline
        .catalog()
        .loadTable(TableIdentifier.parse(TestPipeline.TABLE + TombstoneTable.SUFFIX));
  }
}
