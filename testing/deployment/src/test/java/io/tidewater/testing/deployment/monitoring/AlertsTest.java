package io.tidewater.testing.deployment.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Tools;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Has promtool play the cases in {@code monitoring/alerts.yaml} to the rendered rules. */
class AlertsTest {
  private static final int MINUTES = 70;
  private static final String FIRING = "ALERTS{alertstate=\"firing\"}";

  private final JsonNode file = readCases();
  private final List<JsonNode> cases = file.get("cases").valueStream().toList();

  @TempDir private Path folder;

  AlertsTest() throws IOException {}

  @Test
  void eachCaseFiresItsAlertInTimeAndNoOther() throws IOException {
    Release release = Release.render(Release.EVERY_ALERT);
    assertThat(
            cases.stream()
                .flatMap(each -> Stream.ofNullable(each.get("fires")))
                .map(JsonNode::asText))
        .as("the alerts that have a case")
        .hasSameElementsAs(release.alerts());

    List<Object> tests = new ArrayList<>();
    for (JsonNode each : cases) {
      // A healthy release of the same name must not hide the trouble.
      List<Object> series = seriesOf(each, Release.NAMESPACE, Release.NAME);
      series.addAll(seriesOf(cases.get(0), "elsewhere", Release.NAME));
      List<Object> checks = new ArrayList<>(List.of(firedBy(MINUTES, each)));
      if (each.has("fires")) {
        checks.add(firedBy(each.required("by").asInt(), each));
      }
      tests.add(test(each.get("name").asText(), series, checks));
    }
    play(release, tests).ok();
  }

  @Test
  void theTroublesOfOtherReleasesFireNothing() throws IOException {
    List<Object> series = seriesOf(cases.get(0), Release.NAMESPACE, Release.NAME);
    for (int i = 0; i < cases.size(); i++) {
      series.addAll(seriesOf(cases.get(i), Release.NAMESPACE, Release.NAME + "-" + i));
      series.addAll(seriesOf(cases.get(i), Release.NAMESPACE + "-" + i, Release.NAME));
    }
    play(
            Release.render(Release.EVERY_ALERT),
            List.of(test("neighbours", series, List.of(firedBy(MINUTES, cases.get(0))))))
        .ok();
  }

  @Test
  void aStoppedTableIsNamedAndNoOther() throws IOException {
    JsonNode stopped =
        Json.read(
            "{\"series\": {\"live table_tableStopped\": 0, \"live table_tableStopped shop_items\": 1}}");
    Object check =
        Map.of(
            "expr",
            "count by (alertname, table) (%s)".formatted(FIRING),
            "eval_time",
            "5m",
            "exp_samples",
            List.of(
                Map.of(
                    "labels",
                    "{alertname='TidewaterTableStopped',table='shop_items'}",
                    "value",
                    1)));

    play(
            Release.render(),
            List.of(
                test(
                    "stopped", seriesOf(stopped, Release.NAMESPACE, Release.NAME), List.of(check))))
        .ok();
  }

  @Test
  void anAlertNamesItsReleaseItsTableAndItsRunbook() throws IOException {
    JsonNode blocked = Json.read("{\"series\": {\"repair table_commitWaitMillis\": 200000}}");
    Object expected =
        Map.of(
            "exp_labels",
            Map.of(
                "severity", "critical",
                "namespace", Release.NAMESPACE,
                "release", Release.NAME,
                "app_kubernetes_io_component", "repair",
                "table", "shop_orders"),
            "exp_annotations",
            Map.of(
                "summary",
                    "The repair job has tried for over two minutes to commit to shop_orders.",
                "runbook_url", "https://wiki.example.com/a%7B%7Bb/outage.md"));
    Object test =
        Map.of(
            "interval", "1m",
            "input_series", seriesOf(blocked, Release.NAMESPACE, Release.NAME),
            "alert_rule_test",
                List.of(
                    Map.of(
                        "eval_time",
                        "1m",
                        "alertname",
                        "TidewaterCommitBlocked",
                        "exp_alerts",
                        List.of(expected))));
    play(Release.render("monitoring.runbookUrl=https://wiki.example.com/a{{b/"), List.of(test))
        .ok();
  }

  private Shell.Result play(Release release, List<Object> tests) throws IOException {
    Object all =
        Map.of(
            "rule_files",
            List.of(release.writeRules(folder).toString()),
            "evaluation_interval",
            "1m",
            "tests",
            tests);
    Path script = Files.writeString(folder.resolve("tests.yaml"), Json.write(all));
    return new Shell(folder).run(Tools.promtool(), "test", "rules", script);
  }

  private static Object test(String name, List<Object> series, List<Object> checks) {
    return Map.of(
        "name", name, "interval", "1m", "input_series", series, "promql_expr_test", checks);
  }

  private static Object firedBy(int minute, JsonNode each) {
    return Map.of(
        "expr",
        "max by (alertname) (max_over_time(%s[%sm]))".formatted(FIRING, MINUTES + 1),
        "eval_time",
        minute + "m",
        "exp_samples",
        Stream.ofNullable(each.get("fires"))
            .map(alert -> Map.of("labels", "{alertname=" + alert + "}", "value", 1))
            .toList());
  }

  private List<Object> seriesOf(JsonNode each, String namespace, String release) {
    Map<String, JsonNode> values = new HashMap<>();
    file.get("healthy").forEachEntry(values::put);
    each.path("series")
        .forEachEntry((name, own) -> assertThat(values.put(name, own)).as(name).isNotNull());
    List<Object> series = new ArrayList<>();
    values.forEach(
        (name, samples) -> {
          String[] words = (name + " shop_orders").split(" ", -1);
          String job = words[0];
          String metric = words[1];
          String selector =
              "%s{namespace='%s',app_kubernetes_io_instance='%s',app_kubernetes_io_component='%s'%s}"
                  .formatted(
                      metric.startsWith("flink_") ? metric : Prometheus.OF_TASKS + metric,
                      namespace,
                      release,
                      job,
                      metric.startsWith("table_") ? ",table='" + words[2] + "'" : "");
          series.add(Map.of("series", selector, "values", toTheEnd(samples.asText())));
        });
    return series;
  }

  private static String toTheEnd(String samples) {
    String growing = samples.matches("[\\d.]+") ? samples + "+0" : samples;
    // Older releases of promtool have no short form for a constant.
    return (growing.matches(".*\\+\\d+") ? growing + "x" + MINUTES : growing)
        .replaceAll("(^| )(\\d+)x", "$1$2+0x");
  }

  private static JsonNode readCases() throws IOException {
    try (InputStream text = AlertsTest.class.getResourceAsStream("/monitoring/alerts.yaml")) {
      return new YAMLMapper().readTree(text);
    }
  }
}
