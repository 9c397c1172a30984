package io.tidewater.cli.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** {@code when}, keys and headers, through the commands that must agree on them. */
@Tag("slow")
class RecordPartsTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  private static final String CLICK = "{'type':'click','at':'2026-03-02T09:00:00Z'}";

  @TempDir Path directory;

  @Test
  void headersReachColumnsAndComeBackFromDeadLetters() throws IOException {
    String columns =
        "{at: timestamptz, who: {type: string, from-key: true}, trace: {type: %s, from-header: trace}}";
    try (var pipeline =
        new TestPipeline(BROKER, directory, 1)
            .appending()
            .with("when", "{field: type, equals: click}")
            .with("columns", columns.formatted("int"))) {
      pipeline.catchUp(
          "--envelope",
          "--input",
          envelopes(
              line("ann", CLICK, "'headers':{'trace':['0','1']}"),
              line("bob", "{'type':'view'}", "'headers':{'trace':'x'}"),
              line(
                  "cy",
                  CLICK,
                  "'headers':{'trace':'5000000000','tidewater.offset':null},'headers_base64':{'raw':'/w=='}")));

      assertThat(pipeline.command("peek", "dead").exits(0).out().replace('"', '\''))
          .contains(
              "'offset':2",
              "'headers':{'trace':'5000000000','tidewater.offset':null},'headers_base64':{'raw':'/w=='}");
      pipeline
          .with("columns", columns.formatted("long"))
          .command("replay", "--until-caught-up")
          .exits(0);
      assertThat(pipeline.command("audit").exits(0).out()).contains("2 correct");
      Path old =
          envelopes(
              line("di", CLICK.replace("03-02", "03-01"), "'headers':{'trace':'2'}"),
              line("ed", "{'type':'view'}", "'headers':{}"));
      pipeline.command("backfill", "--envelope", "--source-file", old).exits(0);
      assertThat(pipeline.cells("who trace")).containsExactly("ann 1", "cy 5000000000", "di 2");
    }
  }

  @Test
  void oneSourceTableOfATopicIsMirroredByItsKafkaKey() throws IOException {
    try (var pipeline =
        new TestPipeline(BROKER, directory, 1)
            .without("upsert")
            .without("event-time")
            .with("columns", "{id: long, n: int}")
            .with("when", "{field: source.table, equals: logs}")
            .withSource("format", "debezium-json")) {
      Path first =
          envelopes(
              line(null, change("c", "logs", 1, 9), "'partition':0"),
              line("{'id':1}", change("c", "orders", 2, 1), "'partition':0"),
              line("{'id':2}", change("c", "orders", 3, 2), "'partition':0"),
              line("{'id':1}", change("d", "users", 4, 1), "'partition':0"));
      pipeline.command("produce", "--envelope", first).exits(0);
      assertThat(pipeline.tryToCatchUp().err()).contains("has no Kafka key", "upsert.key");

      pipeline.with("when", "{field: source.table, equals: orders}").catchUp();
      Path second =
          envelopes(
              line("{'id':1}", null, "'partition':0"),
              line("{'id':2}", change("u", "orders", 5, 2), "'partition':0"));
      pipeline.catchUp("--from-table", "--envelope", "--input", second);

      assertThat(pipeline.cells("id n")).containsExactly("1 2", "2 5");
      assertThat(pipeline.count("dead")).isZero();
      pipeline.command("audit").exits(0);
    }
  }

  private static String change(String op, String table, int lsn, int id) {
    return "{'op':'%s','%s':{'id':%d,'n':%d},'source':{'connector':'postgresql','table':'%s','lsn':%d,'ts_ms':1700000000000}}"
        .formatted(op, op.equals("d") ? "before" : "after", id, lsn, table, lsn);
  }

  private static String line(@Nullable String key, @Nullable String value, String rest) {
    return "{'key':%s,'value':%s,%s}"
        .formatted(quoted(key), quoted(value), rest)
        .replace('\'', '"');
  }

  private static String quoted(@Nullable String text) {
    return text == null ? "null" : Json.text(text.replace('\'', '"'));
  }

  private Path envelopes(String... lines) throws IOException {
    return Files.write(Files.createTempFile(directory, "records", ".jsonl"), List.of(lines));
  }
}
