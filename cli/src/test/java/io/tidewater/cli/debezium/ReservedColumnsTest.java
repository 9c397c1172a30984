package io.tidewater.cli.debezium;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A source table's columns that are named like Tidewater's or Iceberg's own. */
@Tag("slow")
class ReservedColumnsTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @Test
  void landUnderOtherNamesAtTheStartLaterAndAfterARestart(@TempDir Path directory) {
    try (var pipeline =
        new TestPipeline(BROKER, directory, 1)
            .without("columns")
            .without("event-time")
            .with("upsert", "{key: _pos__source}")
            .withSource("format", "debezium-json")) {
      pipeline.send(
          0, create(1, "_pos", "_deleted"), create(2, "_pos", "_deleted", "_source_op", "_extra"));
      pipeline.catchUp();
      pipeline.send(0, create(3, "_pos", "_deleted", "_source_op", "_extra"));
      pipeline.catchUp();

      assertThat(
              pipeline.cells(
                  "_pos__source _deleted__source _source_op__source _extra__source _source_op"))
          .containsExactly("1 1 null null c", "2 2 2 2 c", "3 3 3 3 c");
      assertThat(pipeline.command("audit").exits(0).out()).contains("3 correct");
    }
  }

  private static String create(int value, String... fields) {
    return "{'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':[%s]},{'field':'op','type':'string'},{'field':'source','type':'struct','fields':[{'field':'connector','type':'string'},{'field':'lsn','type':'int64'},{'field':'ts_ms','type':'int64'}]}]},'payload':{'op':'c','after':{%s},'source':{'connector':'postgresql','lsn':%s,'ts_ms':1700000000000}}}"
        .formatted(
            Stream.of(fields).map("{'field':'%s','type':'int32'}"::formatted).collect(joining(",")),
            Stream.of(fields).map(field -> "'" + field + "':" + value).collect(joining(",")),
            value)
        .replace('\'', '"');
  }
}
