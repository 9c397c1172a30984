package io.tidewater.testing.deployment.monitoring;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The chart as Helm renders it, with all of its monitoring on. */
record Release(List<JsonNode> documents) {
  static final String NAMESPACE = "shop";
  static final String NAME = "orders-eu";
  static final String EVERY_ALERT = "monitoring.alerts.watermarkLagMinutes=120";

  /** One of a panel's queries, with the dashboard's variables filled in. */
  record Query(String panel, String expr, String legend) {}

  /** Takes values as {@code --set} does. */
  static Release render(String... values) throws IOException {
    return parse(template(NAME, values));
  }

  static Release parse(Shell.Result rendered) throws IOException {
    try (MappingIterator<JsonNode> documents =
        new YAMLMapper().readerFor(JsonNode.class).readValues(rendered.ok().out())) {
      return new Release(documents.readAll());
    }
  }

  static Shell.Result template(String name, String... values) {
    return new Shell(Artifacts.checkout())
        .run(
            List.of(Tools.helm(), "template", name, "helm", "--namespace", NAMESPACE),
            List.of("--values", "helm/examples/minimal.yaml", "--set=repair.enabled=true"),
            Stream.of("podMonitor", "rules", "dashboard")
                .map(part -> "--set=monitoring." + part + ".enabled=true")
                .toList(),
            Stream.of(values).map(value -> "--set=" + value).toList());
  }

  List<JsonNode> rules() {
    return all("PrometheusRule")
        .findAny()
        .orElseThrow()
        .at("/spec/groups/0/rules")
        .valueStream()
        .toList();
  }

  List<String> alerts() {
    return rules().stream().map(rule -> rule.get("alert").asText()).toList();
  }

  /** Writes the file that the Prometheus Operator makes of the rules. */
  Path writeRules(Path folder) throws IOException {
    JsonNode spec = all("PrometheusRule").findAny().orElseThrow().get("spec");
    return Files.writeString(folder.resolve("rules.yaml"), Json.write(spec));
  }

  /** Found by its label, as Grafana's sidecar does. */
  JsonNode dashboardFiles() {
    return all("ConfigMap")
        .filter(map -> map.at("/metadata/labels").has("grafana_dashboard"))
        .findAny()
        .orElseThrow()
        .get("data");
  }

  JsonNode dashboard() {
    return Json.read(dashboardFiles().elements().next().asText());
  }

  List<Query> queries() {
    JsonNode dashboard = dashboard();
    return dashboard
        .get("panels")
        .valueStream()
        .flatMap(
            panel ->
                panel
                    .path("targets")
                    .valueStream()
                    .map(
                        target ->
                            new Query(
                                panel.get("title").asText(),
                                fillIn(target.get("expr").asText(), dashboard),
                                target.get("legendFormat").asText())))
        .toList();
  }

  /** The labels that the PodMonitor has Prometheus give to the metrics of a job's pods. */
  Map<String, String> targetLabels(String job, String process) {
    String deployment = job.equals("live") ? NAME : NAME + "-" + job;
    JsonNode ofPod =
        all("FlinkDeployment")
            .filter(each -> each.at("/metadata/name").asText().equals(deployment))
            .findAny()
            .orElseThrow()
            .at("/spec/" + process + "/podTemplate/metadata/labels");
    Map<String, String> labels = new HashMap<>(Map.of("namespace", NAMESPACE));
    for (JsonNode name : all("PodMonitor").findAny().orElseThrow().at("/spec/podTargetLabels")) {
      labels.put(name.asText().replaceAll("\\W", "_"), ofPod.required(name.asText()).asText());
    }
    return labels;
  }

  private Stream<JsonNode> all(String kind) {
    return documents.stream().filter(document -> document.path("kind").asText().equals(kind));
  }

  private static String fillIn(String expr, JsonNode dashboard) {
    String filled = expr;
    for (JsonNode variable : dashboard.at("/templating/list")) {
      filled = filled.replace("$" + variable.get("name").asText(), variable.get("query").asText());
    }
    return filled;
  }
}
