package io.tidewater.testing.deployment.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Runbook;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the chart makes of the alerts and the dashboard. */
class RenderingTest {
  @TempDir private Path folder;

  @Test
  void everyAlertHasASeverityASummaryARunbookAndARowInTheManual() throws IOException {
    Release release = Release.render(Release.EVERY_ALERT);
    List<List<String>> rows = Manual.table("Alerts");
    assertThat(rows)
        .extracting(row -> row.get(0))
        .containsExactlyElementsOf(
            release.alerts().stream().map(name -> "`" + name + "`").toList());
    for (JsonNode rule : release.rules()) {
      List<String> row = rows.get(release.rules().indexOf(rule));
      String runbook = rule.at("/annotations/runbook_url").asText();
      assertThat(rule.at("/labels/severity").asText())
          .isIn("critical", "warning", "info")
          .isEqualTo(row.get(1));
      assertThat(rule.at("/annotations/summary").asText()).endsWith(".");
      assertThat(row.get(3)).contains("(" + runbook.replace("docs/", "") + ")");
      assertThat(new Runbook(Artifacts.checkout().resolve(runbook)).sections())
          .as(runbook)
          .contains(
              List.of("Symptom"),
              List.of(Runbook.CLI),
              List.of(Runbook.OPERATOR),
              List.of(Runbook.VERIFY));
    }
  }

  @Test
  void alertsFollowTheValues() throws IOException {
    Release release =
        Release.render(
            "live.state=suspended",
            "maintain.enabled=false",
            "monitoring.alerts.disabled={TidewaterSmallFiles}",
            "monitoring.alerts.downMinutes=20",
            "monitoring.alerts.repairBacklog=5000000");
    assertThat(release.alerts())
        .contains("TidewaterRepairJobDown", "TidewaterUpkeepFailing")
        .doesNotContain(
            "TidewaterLiveJobDown",
            "TidewaterMaintainJobDown",
            "TidewaterSmallFiles",
            "TidewaterWatermarkOld");
    assertThat(Json.write(release.rules()))
        .contains("\"for\":\"20m\"", "> 5000000")
        .doesNotContain("${");
    new Shell(folder).check(Tools.promtool(), "check", "rules", release.writeRules(folder));
  }

  @Test
  void aMisspeltAlertOrThresholdIsRefused() {
    Map.of(
            "monitoring.alerts.disabled={TidewaterSmalFiles}", "disabled names TidewaterSmalFiles",
            "monitoring.alerts.repairBaklog=5", "repairBaklog",
            "monitoring.alerts.behindMinutes=15m", "behindMinutes")
        .forEach(
            (value, complaint) -> {
              Shell.Result result = Release.template(Release.NAME, value);
              assertThat(result.exit()).as(value).isNotZero();
              assertThat(result.err()).contains(complaint);
            });
  }

  @Test
  void everyPanelsQueryParsesAndKeepsToTheRelease() throws IOException {
    List<Release.Query> queries = Release.render().queries();
    assertThat(queries).isNotEmpty();
    for (Release.Query query : queries) {
      assertThat(Prometheus.selectorsIn(query.expr()))
          .as(query.panel())
          .isNotEmpty()
          .allMatch(
              selector ->
                  selector.contains(
                      "{namespace=\"shop\",app_kubernetes_io_instance=\"orders-eu\""));
    }
    List<?> rules =
        queries.stream().map(query -> Map.of("record", "panel", "expr", query.expr())).toList();
    Path file = folder.resolve("panels.yaml");
    Files.writeString(
        file, Json.write(Map.of("groups", List.of(Map.of("name", "panels", "rules", rules)))));
    new Shell(folder).check(Tools.promtool(), "check", "rules", "--lint=none", file);
  }

  @Test
  void twoReleasesDoNotShareADashboard() throws IOException {
    Release one = Release.render();
    Release other = Release.parse(Release.template("1.orders"));
    assertThat(one.dashboardFiles().fieldNames().next())
        .isNotEqualTo(other.dashboardFiles().fieldNames().next());
    for (String field : List.of("uid", "title")) {
      assertThat(one.dashboard().get(field)).isNotEqualTo(other.dashboard().get(field));
    }
    assertThat(other.dashboard().get("uid").asText()).matches("[\\w-]{1,40}");
  }
}
