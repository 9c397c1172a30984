package io.tidewater.cli.e2e;

import static io.tidewater.cli.e2e.Change.put;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** From JSON to what {@code scan} prints. */
@Tag("slow")
class ColumnsTest {
  @RegisterExtension static final TestBroker BROKER = new TestBroker();

  @TempDir Path directory;

  @Test
  void everyTypeKeepsItsValueOrItsNull() {
    var types = new EveryType(3);
    try (var pipeline = new TestPipeline(BROKER, directory, 1).appending()) {
      pipeline.with("columns", types.columns());
      pipeline.send(0, types.filled(put("full", 1)), put("empty", 1).json());

      pipeline.catchUp();

      assertThat(pipeline.deadLetters()).isEmpty();
      List<JsonNode> rows = pipeline.rows();
      assertThat(rows.stream().map(Change::ofRow))
          .containsExactlyInAnyOrder(put("full", 1), put("empty", 1));
      for (JsonNode row : rows) {
        boolean full = row.get("id").asText().equals("full");
        for (Map.Entry<String, JsonNode> column : types.values().properties()) {
          assertThat(row.get(column.getKey()))
              .as(column.getKey())
              .isEqualTo(full ? column.getValue() : Json.parse("null"));
        }
      }
    }
  }

  @Test
  void unknownFieldsAreKeptByDefault() {
    try (TestPipeline pipeline = addresses()) {
      pipeline.catchUp();

      assertThat(citiesAndExtras(pipeline))
          .containsExactlyInAnyOrder(
              "Oslo null", "Bergen {\"address\":{\"zip\":5003},\"gift\":true}");
    }
  }

  @Test
  void unknownFieldsCanBeIgnored() {
    try (TestPipeline pipeline = addresses().with("unknown-fields", "ignore")) {
      pipeline.catchUp();

      assertThat(citiesAndExtras(pipeline)).containsExactlyInAnyOrder("Oslo ", "Bergen ");
    }
  }

  @Test
  void unknownFieldsCanBeRejected() {
    try (TestPipeline pipeline = addresses().with("unknown-fields", "reject")) {
      pipeline.catchUp();

      assertThat(citiesAndExtras(pipeline)).containsExactly("Oslo ");
      List<JsonNode> dead = pipeline.deadLetters();
      assertThat(dead).hasSize(1);
      assertThat(dead.get(0).get("reason").asText()).contains("address.zip");
    }
  }

  private TestPipeline addresses() {
    var pipeline = new TestPipeline(BROKER, directory, 1).appending();
    pipeline.send(
        0,
        "{\"at\": 1700000000, \"address\": {\"city\": \"Oslo\"}}",
        "{\"at\": 1700000000, \"address\": {\"city\": \"Bergen\", \"zip\": 5003}, \"gift\": true}");
    return pipeline.with("columns", "{at: timestamptz, city: {type: string, from: address.city}}");
  }

  private static List<String> citiesAndExtras(TestPipeline pipeline) {
    return pipeline.rows().stream()
        .map(row -> row.get("city").asText() + " " + row.path("_extra").asText())
        .toList();
  }
}
