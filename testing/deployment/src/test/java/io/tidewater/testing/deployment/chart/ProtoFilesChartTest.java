package io.tidewater.testing.deployment.chart;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The {@code .proto} files of a pipeline that reads bare Protobuf. */
class ProtoFilesChartTest {
  private static final String PIPELINE =
      """
      name: orders
      job: ingest
      source:
        topics: [orders]
        brokers: kafka:9092
        format: protobuf
        protobuf: {file: ./shop/order.proto, message: shop.Order, key-message: shop.Key}
      catalog: {type: rest}
      """;

  @TempDir Path folder;

  @Test
  void theyAreMountedAtTheirPathsAndAnEditMakesANewConfigMap() throws IOException {
    Manifests first =
        Manifests.of(
            template(Map.of("shop/order.proto", "one\r\n", "common.proto", "two")).ok().out());
    Manifests second =
        Manifests.of(
            template(Map.of("shop/order.proto", "one\r\n", "common.proto", "three")).ok().out());

    Job live = first.job("live");
    JsonNode data = first.get("ConfigMap", live.configMap()).get("data");
    Map<String, String> mounted = new HashMap<>();
    live.volume(Job.JOB_MANAGER, "pipeline")
        .at("/configMap/items")
        .forEach(
            item ->
                mounted.put(
                    item.get("path").asText(), data.get(item.get("key").asText()).asText()));
    assertThat(mounted)
        .isEqualTo(
            Map.of(
                "pipeline.yaml", PIPELINE, "shop/order.proto", "one\r\n", "common.proto", "two"));
    assertThat(second.job("live").configMap()).isNotEqualTo(live.configMap());
  }

  @Test
  void aMissingOneIsRefused() throws IOException {
    Shell.Result result = template(Map.of("order.proto", ""));

    assertThat(result.exit()).isNotZero();
    assertThat(result.all()).contains("./shop/order.proto, which protoFiles lacks");
  }

  private Shell.Result template(Map<String, String> files) throws IOException {
    Path values = folder.resolve("values.yaml");
    Chart.YAML.writeValue(values.toFile(), Map.of("pipeline", PIPELINE, "protoFiles", files));
    return Chart.template(Chart.RELEASE, "-f", Chart.example("minimal"), "-f", values);
  }
}
