package io.tidewater.testing.deployment.chart;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** Kubernetes resources. */
record Manifests(List<JsonNode> all) {
  static Manifests of(String yaml) {
    try (var documents = Chart.YAML.readerFor(JsonNode.class).<JsonNode>readValues(yaml)) {
      return new Manifests(documents.readAll().stream().filter(JsonNode::isObject).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<JsonNode> ofKind(String kind) {
    return all.stream().filter(resource -> resource.get("kind").asText().equals(kind)).toList();
  }

  List<String> names(String kind) {
    return ofKind(kind).stream().map(resource -> resource.at("/metadata/name").asText()).toList();
  }

  JsonNode get(String kind, String name) {
    assertThat(names(kind)).contains(name);
    return ofKind(kind).get(names(kind).indexOf(name));
  }

  List<Job> jobs() {
    return ofKind("FlinkDeployment").stream().map(Job::new).toList();
  }

  /** Live, repair, maintain, replay or erase. */
  Job job(String kind) {
    return jobs().stream().filter(job -> job.kind().equals(kind)).findAny().orElseThrow();
  }

  /** The pipeline file that a job's JobManager mounts. */
  String pipeline(Job job) {
    return get("ConfigMap", job.configMap()).at("/data/pipeline.yaml").asText();
  }
}
