package io.tidewater.cli.avro;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Avro changes of two source tables, for a file with neither columns nor a key. */
class AvroKeysTest {
  private static final String KEY =
      "{'type':'record','name':'Key','fields':[{'name':'%s','type':'long'},{'name':'__dbz__physicalTableIdentifier','type':'string'}]}";
  private static final String ENVELOPE =
      "{'type':'record','name':'Envelope','fields':[{'name':'before','type':{'type':'record','name':'Row','fields':[{'name':'%s','type':'long'}]}},{'name':'op','type':'string'},{'name':'source','type':{'type':'record','name':'Source','fields':[{'name':'table','type':'string'},{'name':'ts_ms','type':'long'}]}}]}";

  @Test
  void theMatchingTableGivesBoth(@TempDir Path directory) throws IOException {
    try (var registry = new TestRegistry()) {
      Path file =
          Files.writeString(
              directory.resolve("p.yaml"),
              """
              name: orders
              job: upsert
              source: {topics: [all], format: debezium-avro, schema-registry: %s}
              when: {field: source.table, equals: orders}
              table: {name: shop.orders}
              """
                  .formatted(registry.option()));
      Path sample =
          Files.write(
              directory.resolve("sample.jsonl"),
              List.of(delete(registry, "users", "user_id"), delete(registry, "orders", "id")));

      Outcome outcome =
          new Cli(directory.resolve("home")).run("check", file, "--envelope", "--sample", sample);

      assertThat(outcome.exits(0).out()).containsSubsequence("other-table", "\"key\":{\"id\":7}");
    }
  }

  private static String delete(TestRegistry registry, String table, String field)
      throws IOException {
    byte[] key =
        registry
            .register("all-key", KEY.formatted(field))
            .write(
                "{'%s':7,'__dbz__physicalTableIdentifier':'shop.public.%s'}"
                    .formatted(field, table));
    byte[] value =
        registry
            .register("all-value", ENVELOPE.formatted(field))
            .write(
                "{'before':{'%s':7},'op':'d','source':{'table':'%s','ts_ms':1}}"
                    .formatted(field, table));
    Base64.Encoder base64 = Base64.getEncoder();
    return Json.text(
        Map.of(
            "key_base64",
            base64.encodeToString(key),
            "value_base64",
            base64.encodeToString(value)));
  }
}
