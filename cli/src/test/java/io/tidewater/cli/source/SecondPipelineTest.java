package io.tidewater.cli.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Another pipeline file names a table that has offsets. */
@Tag("slow")
class SecondPipelineTest extends SourceCase {
  private final String otherTopic = BROKER.newTopic(1, Map.of());

  @BeforeEach
  void fillTheTable() {
    createPipeline(1);
    pipeline.send(0, order("a", 1));
    pipeline.catchUp();
    pipeline.send(List.of(new ProducerRecord<>(otherTopic, order("b", 1).getBytes(UTF_8))));
  }

  @Test
  void nameAndTopicsMayChangeButNotBothAtOnce() {
    assertASecondPipelineIsRefused("run it once with the new topics as " + pipeline.name());

    pipeline.with("name", pipeline.name()).catchUp();
    pipeline.with("name", BROKER.newName()).catchUp();
    assertThat(orders()).containsExactlyInAnyOrder("a:1", "b:1");

    pipeline.with("name", BROKER.newName()).withSource("topics", "[%s]".formatted(pipeline.name()));
    assertThat(pipeline.tryToCatchUp("--skip-missing").exits(1).err())
        .contains("belongs to another pipeline");
  }

  @Test
  void theBrokersTellWhoseATableWithoutANameIs() {
    forgetTheName();
    assertASecondPipelineIsRefused("run it once with --skip-missing");

    pipeline.with("name", pipeline.name()).catchUp("--from-table");
    assertThat(orders()).containsExactlyInAnyOrder("a:1", "b:1");
  }

  private void assertASecondPipelineIsRefused(String remedy) {
    String before = pipeline.status().required("metadata_location").asText();
    pipeline
        .with("name", BROKER.newName())
        .withSource("topics", "[%s]".formatted(otherTopic))
        .with("columns", "{id: string, revision: long, at: timestamptz, note: string}");

    assertThat(pipeline.tryToCatchUp().exits(1).err())
        .contains("belongs to another pipeline", "table.name of its own", remedy);
    assertThat(pipeline.status().required("metadata_location").asText()).isEqualTo(before);
  }

  /** Leaves the progress as release 0.1.0 wrote it. */
  private void forgetTheName() {
    Table table = pipeline.table();
    AppendFiles append = table.newAppend();
    table
        .currentSnapshot()
        .summary()
        .forEach(
            (key, value) -> {
              if (key.startsWith("tidewater.progress.")
                  && !key.matches(".*note[.](pipeline|topics)")) {
                append.set(key, value);
              }
            });
    append.set(
        "tidewater.progress.sequence", Long.toString(table.currentSnapshot().sequenceNumber() + 1));
    append.commit();
  }
}
