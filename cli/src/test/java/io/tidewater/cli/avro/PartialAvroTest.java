package io.tidewater.cli.avro;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Partial updates in Avro, for a file without columns. */
class PartialAvroTest {
  private static final String RECORD =
      "{'type':'record','name':'%s','fields':[{'name':'id','type':'long'},{'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}},%s]}";
  private static final String AMOUNT = "{'name':'amount','type':'int'}";

  @Test
  void aRecordCarriesTheFieldsOfItsWriterAndNoDefault(@TempDir Path directory) throws IOException {
    try (var registry = new TestRegistry()) {
      Path file =
          Files.writeString(
              directory.resolve("p.yaml"),
              """
              name: orders
              job: upsert
              source: {topics: [all], format: avro, schema-registry: %s}
              event-time: {column: at}
              upsert: {key: id, partial: true}
              table: {name: shop.orders}
              """
                  .formatted(registry.option()));
      var old = registry.register("all-value", RECORD.formatted("Order", AMOUNT));
      var latest =
          registry.register(
              "all-value",
              RECORD.formatted(
                  "Order", AMOUNT + ",{'name':'tier','type':'string','default':'basic'}"));
      var payment =
          registry.register(
              "payments-value", RECORD.formatted("Payment", "{'name':'paid','type':'boolean'}"));
      Path sample =
          Files.write(
              directory.resolve("sample.jsonl"),
              Stream.of(
                      latest.write("{'id':1,'at':1,'amount':5,'tier':'gold'}"),
                      payment.write("{'id':1,'at':2,'paid':true}"),
                      old.write("{'id':1,'at':3,'amount':6}"))
                  .map(
                      value ->
                          Json.text(
                              Map.of("value_base64", Base64.getEncoder().encodeToString(value))))
                  .toList());

      Outcome outcome =
          new Cli(directory.resolve("home")).run("check", file, "--envelope", "--sample", sample);

      assertThat(outcome.exits(0).lines())
          .map(line -> Json.parse(line).path("absent").toString().replace("\"", ""))
          .containsExactly("", "[amount,tier]", "[tier,paid]");
    }
  }
}
