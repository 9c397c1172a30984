package io.tidewater.cli.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Files that users write for the records of {@code ExtractNewRecordState}. */
@Tag("slow")
class FlattenedDeletesTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  private static final String COLUMNS =
      "{id: string, name: string, revision: long, at: timestamptz, committed: {type: timestamptz, from: __source_ts_ms}}";
  private static final String UPSERT =
      "{key: id, order-by: [%s], delete-when: {field: %s, equals: true}}";

  @TempDir Path directory;

  @Test
  void noTableIsMadeInWhoseOrderADeleteCanLose() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1).with("columns", COLUMNS)) {
      for (String order : new String[] {"", "at", "revision", "committed, revision"}) {
        pipeline.with("upsert", UPSERT.formatted(order, "__deleted").replace("order-by: [],", ""));

        assertThat(pipeline.command("check").exits(0).out()).contains("flattened");
        assertThat(pipeline.tryToCatchUp().exits(1).err()).contains("flattened", "[_kafka_offset]");
        assertThat(pipeline.catalog().tableExists(TestPipeline.TABLE)).isFalse();
      }
      for (String order : new String[] {"_kafka_offset", "committed"}) {
        pipeline.with("upsert", UPSERT.formatted(order, "__deleted"));

        assertThat(pipeline.command("check", "--connect").exits(0).out())
            .doesNotContain("flattened");
      }
    }
  }

  @Test
  void inATableThatHasSuchAnOrderAHollowDeleteIsADeadLetter() {
    try (var pipeline = new TestPipeline(BROKER, directory, 1).with("columns", COLUMNS)) {
      pipeline.with("upsert", UPSERT.formatted("revision, at", "gone"));
      send(
          pipeline,
          "'id':'a','name':'x','revision':3,'at':1700000000",
          "'id':'b','name':'x','revision':3,'at':1700000000",
          "'id':'c','name':'x','revision':1,'at':1700000000");
      pipeline.catchUp();

      pipeline.with("upsert", UPSERT.formatted("revision, at", "__deleted"));
      send(
          pipeline,
          "'id':'a','name':'x','revision':3,'at':'1970-01-01T00:00:00Z','__deleted':'true'",
          "'id':'b','name':'','revision':1,'at':1700000000,'__deleted':'true'",
          "'id':'c','name':'x','revision':1,'at':1700000000,'__deleted':'true'");
      pipeline.catchUp();

      assertThat(pipeline.cells("id")).containsExactly("a", "b");
      assertThat(pipeline.deadLetters())
          .map(
              letter ->
                  letter
                      .get("reason")
                      .asText()
                      .replaceFirst(": .*placeholder.*_kafka_offset.*", ""))
          .containsExactly("at", "revision");
    }
  }

  private static void send(TestPipeline pipeline, String... fields) {
    pipeline.send(
        0,
        Stream.of(fields).map(each -> "{" + each.replace('\'', '"') + "}").toArray(String[]::new));
  }
}
