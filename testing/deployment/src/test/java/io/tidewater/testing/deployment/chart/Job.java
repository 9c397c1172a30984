package io.tidewater.testing.deployment.chart;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A FlinkDeployment. */
record Job(JsonNode resource) {
  static final String JOB_MANAGER = "jobManager";
  static final String TASK_MANAGER = "taskManager";

  String name() {
    return resource.at("/metadata/name").asText();
  }

  String kind() {
    return resource.at("/metadata/labels").get("app.kubernetes.io/component").asText();
  }

  JsonNode spec() {
    return resource.get("spec");
  }

  /** The text at a JSON pointer into the spec, or nothing if it is absent. */
  String text(String pointer) {
    return spec().at(pointer).asText();
  }

  List<String> arguments() {
    return spec().at("/job/args").valueStream().map(JsonNode::asText).toList();
  }

  Map<String, String> options() {
    Map<String, String> options = new TreeMap<>();
    spec().get("flinkConfiguration").forEachEntry((key, value) -> options.put(key, value.asText()));
    return options;
  }

  /** The options with the sizes that the operator adds. */
  Map<String, String> optionsWithMemory() {
    Map<String, String> options = options();
    options.put("jobmanager.memory.process.size", text("/jobManager/resource/memory"));
    options.put("taskmanager.memory.process.size", text("/taskManager/resource/memory"));
    return options;
  }

  JsonNode pod(String process) {
    return spec().get(process).get("podTemplate");
  }

  JsonNode container(String process) {
    return pod(process).at("/spec/containers/0");
  }

  /** The value of one of the container's variables, or nothing if it is absent. */
  String variable(String process, String name) {
    return container(process)
        .path("env")
        .valueStream()
        .filter(variable -> variable.get("name").asText().equals(name))
        .map(variable -> variable.path("value").asText())
        .findAny()
        .orElse("");
  }

  JsonNode volume(String process, String name) {
    return pod(process)
        .at("/spec/volumes")
        .valueStream()
        .filter(volume -> volume.get("name").asText().equals(name))
        .findAny()
        .orElseThrow();
  }

  String configMap() {
    return volume(JOB_MANAGER, "pipeline").at("/configMap/name").asText();
  }
}
