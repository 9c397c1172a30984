package io.tidewater.cli.init;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InitChoicesTest extends InitCase {
  private static final Path DATA =
      Path.of(System.getenv().getOrDefault("TIDEWATER_DATA", "../../shared/data"));

  @Test
  void anIdThatRepeatsIsAnUpsertsKey() throws IOException {
    String yaml =
        init(
            "{'event_id':1,'user_id':7,'order_id':'a','rev':1,'op':'put','meta':{'ts':1700000300}}",
            "{'event_id':2,'user_id':7,'order_id':'b','rev':1,'op':'put','meta':{'ts':1700000000}}",
            "{'event_id':3,'user_id':7,'order_id':'a','rev':2,'op':'DELETE','meta':{'ts':1700000400}}");

    assertThat(settings(yaml))
        .contains(
            "job: upsert",
            "key: [order_id]",
            "order-by: [rev]",
            "delete-when: {field: op, equals: DELETE}",
            "from: [meta, ts]",
            "column: meta_ts",
            "out-of-orderness: 5m",
            "partition-by: [\"bucket(16, order_id)\"]");
  }

  @Test
  void aUniqueIdIsAnIngestWhateverElseRepeats() throws IOException {
    String first = "{'user_id':7,'click_id':1,'at':'2020-01-01T00:00:00Z'}";
    String second = "{'user_id':7,'click_id':2,'at':'2020-01-01T00:00:01Z'}";

    assertThat(init(first, second))
        .contains("job: ingest", "#   dedupe-by: [click_id]", "day(at)", "out-of-orderness: 20s");
    assertThat(settings(init(first, second, first)))
        .contains("job: ingest", "dedupe-by: [click_id]");
  }

  @Test
  void aTimeThatWouldMakeDeadLettersIsNotTheEventTime() throws IOException {
    String yaml = init("{'at':1700000000,'ends_at':4000000000}", "{'ends_at':1700000000}");

    assertThat(yaml).contains("column: _kafka_timestamp", "at is missing from 1", "max-future");
  }

  @Test
  void aRareStragglerDoesNotSetTheBound() throws IOException {
    String[] records =
        IntStream.range(0, 200)
            .mapToObj(i -> "{'ts':" + (i == 150 ? 1600000000 : 1700000000 + i - i % 2 * 46) + "}")
            .toArray(String[]::new);

    assertThat(settings(init(records))).contains("out-of-orderness: 45s");
  }

  @Test
  void changesWithoutASchemaGiveColumnsAndAKey() throws IOException {
    String yaml =
        init(
            change("c", "null", "{'order_id':1,'line':1,'paid_at':1700000000000000}"),
            change("c", "null", "{'order_id':1,'line':2,'paid_at':1700000000000000}"),
            change("d", "{'order_id':1,'line':2,'paid_at':0}", "null"));

    assertThat(settings(yaml))
        .contains(
            "format: debezium-json",
            "topics: [shop.public.lines]",
            "paid_at: {type: timestamptz, unit: micros}",
            "job: upsert",
            "key: [order_id, line]",
            "name: public.lines");
  }

  @Test
  void theKafkaKeyNamesThePrimaryKey() throws IOException {
    String value = change("c", "null", "{'id':1,'tenant':'a'}").replace('\'', '"');
    Path sample = write(Json.text(Map.of("key", "{\"tenant\":\"a\",\"id\":1}", "value", value)));

    String yaml = cli().run("init", sample, "--envelope").exits(0).out();

    assertThat(settings(yaml)).contains("key: [tenant, id]");
    check(yaml, sample, "--envelope").exits(0);
  }

  @ParameterizedTest
  @CsvSource({
    "flights.jsonl, column: departed_at, true, 9746",
    "debezium/mysql-products.jsonl, key: [id], true, 16",
    "debezium/mysql-all-types.jsonl, key: [_id], false, 1",
    // One event turns a column of numbers into text, and inserts an id that a row already has.
    "debezium/mysql-schema-changes.jsonl, job: ingest, false, 5"
  })
  void takesRealData(String file, String setting, boolean hasColumns, int records)
      throws IOException {
    Path sample = DATA.resolve(file);
    assumeTrue(Files.isRegularFile(sample), "Set TIDEWATER_DATA to the folder with " + file + ".");

    String yaml = cli().run("init", sample).exits(0).out();
    Outcome checked = check(yaml, sample).exits(0);

    assertThat(settings(yaml)).contains(setting);
    assertThat(settings(yaml).contains("columns:")).isEqualTo(hasColumns);
    assertThat(checked.lines())
        .hasSize(records)
        .noneMatch(line -> line.contains("\"result\":\"dead\""));
  }

  private static String change(String op, String before, String after) {
    return "{'op':'%s','before':%s,'after':%s,'source':{'connector':'postgresql','name':'shop','db':'main','schema':'public','table':'lines','lsn':5,'ts_ms':1700000000000}}"
        .formatted(op, before, after);
  }
}
