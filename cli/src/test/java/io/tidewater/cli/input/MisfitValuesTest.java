package io.tidewater.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.operators.decode.ChangeLog;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Values that a column of Tidewater's choosing cannot hold land in {@code _extra}, in every job.
 */
@Tag("slow")
class MisfitValuesTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();
  @TempDir Path directory;

  @Test
  void aDatabasesDefaultTypesLand() throws IOException {
    try (var pipeline = mirror("id")) {
      pipeline.appending().send(0, changes("default-precisions"));
      pipeline.catchUp();

      assertThat(cells(pipeline, "_extra"))
          .containsExactly(
              "{'c_nanotime':'09:47:00.123456700'}",
              "{'c_variablescaledecimal':'0.33333333333333333333'}",
              "{'c_zonedtimestamp':'2026-03-02T09:47:00.1234567+01:00'}",
              "{'c_zonedtimestamp':'infinity'}");
      assertThat(pipeline.command("status").exits(0).out()).contains("0 dead", "4 kept-in-extra");
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void sqlServersSevenDigitsLand() throws IOException {
    try (var pipeline = mirror("Id")) {
      pipeline.send(0, changes("sqlserver-seven-digits"));
      pipeline.catchUp();

      assertThat(cells(pipeline, "Id Made _extra"))
          .containsExactly(
              "1 2026-03-02T10:00:00.123456700 {'Seen':'2026-03-02T11:00:00.7654321+01:00'}",
              "2 2026-03-02T10:00:00.123456700 {'Seen':'2026-03-02T11:00:00.1234567+01:00'}",
              "3 2026-03-02T10:00:00.123456700 {'Clock':'10:00:00.123456700'}");
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void everyChangeLandsAfterAChangeOfScaleOrType() throws IOException {
    try (var pipeline = mirror("id")) {
      pipeline.with("flink", "{pipeline.operator-chaining.enabled: false}");
      pipeline.send(0, changes("source-type-change"));
      pipeline.catchUp();

      assertThat(cells(pipeline, "id code price _extra"))
          .containsExactly(
              "1 null 12.5 {'code':'A-5'}",
              "1099511627776 7 12.5 null",
              "3 6 null {'price':12.5001}",
              "5 null 12.5 null");
      assertThat(pipeline.count("dead")).isZero();
      assertThat(pipeline.status().toString()).contains("\"kept-in-extra\":2");
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void aValueInExtraOutlivesUpdatesThatLeaveItOut() {
    try (var pipeline = mirror("id")) {
      String same = "'" + ChangeLog.UNAVAILABLE_VALUE + "'";
      pipeline.send(0, typed("c", 1, "int64", "1", "1"), typed("u", 2, "string", "'large'", "2"));
      pipeline.send(0, typed("u", 3, "string", same, "2.5"));
      pipeline.catchUp();
      assertThat(cells(pipeline, "n _extra")).containsExactly("null {'n':2.5,'body':'large'}");
      pipeline.command("audit").exits(0);

      // This run's readers meet no misfit, so its rows have no _extra of their own.
      pipeline.send(0, typed("u", 4, "string", same, "4"));
      pipeline.catchUp("--from-table");
      assertThat(cells(pipeline, "n _extra")).containsExactly("4 {'body':'large'}");
      assertThat(pipeline.count("dead")).isZero();
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void aHistoryOpensAnIntervalWhenATrackedValueChangesInExtra() {
    try (var pipeline = adding(new TestPipeline(BROKER, directory, 1))) {
      pipeline.without("upsert").with("job", "history").with("history", "{key: id}");
      pipeline.send(
          0, event(1, "'n': 2"), event(2, "'n': 2.5"), event(3, "'n': 2.5"), event(4, "'n': 3.5"));
      pipeline.catchUp();

      assertThat(cells(pipeline, "is_current n _extra"))
          .containsExactly("false 2 null", "false null {'n':2.5}", "true null {'n':3.5}");
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void aRollupCountsEventsWhoseOtherFieldsDoNotFit() {
    try (var pipeline = adding(new TestPipeline(BROKER, directory, 1))) {
      pipeline
          .appending()
          .with("job", "rollup")
          .with("rollup", "{window: {tumbling: 1h}, aggregates: {events: count(*)}}");
      pipeline.send(0, event(1, "'n': 2"), event(2, "'n': 'two'"));
      pipeline.catchUp("--drain");

      assertThat(cells(pipeline, "events")).containsExactly("2");
      pipeline.command("audit").exits(0);
    }
  }

  @Test
  void replayAndBackfillKeepMisfitsToo() {
    try (var pipeline = adding(new TestPipeline(BROKER, directory, 1)).appending()) {
      pipeline.with("unknown-fields", "reject").with("table", "{name: shop.archive}");
      pipeline.send(0, event(1, "'s': {'n': [1]}"), event(2, "'s': {'n': [2, 2.50], 'b': true}"));
      pipeline.catchUp();
      pipeline.with("unknown-fields", "add").command("replay", "--until-caught-up").exits(0);
      List<String> kept = List.of("null", "{'s':{'n':[null,2.50]}}");
      assertThat(cells(pipeline, "_extra")).isEqualTo(kept);
      pipeline.command("audit").exits(0);

      try (var copy = adding(new TestPipeline(BROKER, directory, 1)).appending()) {
        copy.command("backfill", "--source-table", "shop.archive").exits(0);
        assertThat(cells(copy, "_extra")).isEqualTo(kept);
      }
    }
  }

  @Test
  void theAuditChecksWhatExtraKeeps() {
    try (var pipeline = adding(new TestPipeline(BROKER, directory, 1)).appending()) {
      pipeline.send(0, event(1, "'n': 2"), event(2, "'n': 2.5"));
      pipeline.catchUp();
      // This run has not met the column, so it passes the empty value over.
      pipeline.send(0, event(3, "'n': []"));
      pipeline.catchUp();
      pipeline.command("audit").exits(0);

      pipeline.table().updateSchema().deleteColumn("_extra").commit();
      pipeline.table().updateSchema().addColumn("_extra", Types.StringType.get()).commit();
      assertThat(pipeline.command("audit").exits(1).out()).contains("1 different", "_extra", "2.5");
    }
  }

  @Test
  void repairKeepsTheMisfitOfALateEvent() {
    try (var pipeline = adding(new TestPipeline(BROKER, directory, 1)).appending()) {
      pipeline
          .with("event-time", "{column: at, out-of-orderness: 0s}")
          .with("late", "{policy: hold}");
      pipeline.send(0, event(9, "'n': 2"));
      pipeline.catchUp();
      pipeline.send(0, event(1, "'n': 2.5"));
      pipeline.catchUp();
      assertThat(pipeline.count("held")).isEqualTo(1);

      pipeline.command("repair", "--until-caught-up").exits(0);
      assertThat(cells(pipeline, "n _extra")).containsExactly("2 null", "null {'n':2.5}");
      assertThat(pipeline.command("status").out()).containsOnlyOnce("1 kept-in-extra");
    }
  }

  private TestPipeline mirror(String key) {
    return new TestPipeline(BROKER, directory, 1)
        .withSource("format", "debezium-json")
        .without("columns")
        .without("event-time")
        .with("upsert", "{key: " + key + "}");
  }

  private static TestPipeline adding(TestPipeline pipeline) {
    return pipeline.with("columns", "{id: int, at: timestamptz}").with("unknown-fields", "add");
  }

  private static List<String> cells(TestPipeline pipeline, String columns) {
    return pipeline.cells(columns).stream().map(row -> row.replace('"', '\'')).toList();
  }

  private static String event(int minute, String field) {
    return "{'id': 1, 'at': '2026-03-02T10:0%d:00Z', %s}"
        .formatted(minute, field)
        .replace('\'', '"');
  }

  private static String typed(String op, int lsn, String bodyType, String body, String number) {
    return """
        {'schema': {'type': 'struct', 'fields': [
          {'field': 'after', 'type': 'struct', 'fields': [
            {'field': 'id', 'type': 'int32'}, {'field': 'body', 'type': '%s'}, {'field': 'n', 'type': '%s'}]},
          {'field': 'source', 'type': 'struct', 'fields': [{'field': 'lsn', 'type': 'int64'}]},
          {'field': 'op', 'type': 'string'}]},
         'payload': {'after': {'id': 1, 'body': %s, 'n': %s}, 'source': {'lsn': %d}, 'op': '%s'}}
        """
        .formatted(bodyType, number.contains(".") ? "double" : "int64", body, number, lsn, op)
        .replace('\'', '"');
  }

  private static String[] changes(String name) throws IOException {
    try (InputStream file =
        MisfitValuesTest.class.getResourceAsStream("/cases/" + name + ".jsonl")) {
      return new String(file.readAllBytes(), UTF_8).lines().toArray(String[]::new);
    }
  }
}
