package io.tidewater.testing.deployment.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Child;
import io.tidewater.testing.deployment.rig.FlinkCluster;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Ports;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Site;
import io.tidewater.testing.deployment.rig.Tools;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A real Prometheus with a release's rules, which scrapes a session cluster every second. */
final class Prometheus implements AutoCloseable {
  static final String OF_TASKS = "flink_taskmanager_job_task_operator_tidewater_";
  static final String OF_ENUMERATOR =
      "flink_jobmanager_job_operator_coordinator_enumerator_tidewater_";

  /** Only a job with many tables has this. */
  static final String STOPPED = OF_TASKS + "table_tableStopped";

  /** The name of a view's job, which passes for a second live job of the release. */
  static final String VIEW = "statuses";

  private static final Pattern LABELS =
      Pattern.compile("(?:by \\(|\\{\\{(?: \\$labels\\.)?)([\\w, ]+)");
  private static final Pattern SELECTOR = Pattern.compile("flink_\\w+(\\{[^}]*})?");

  private final String address = "127.0.0.1:" + Ports.free();
  private final Child server;

  Prometheus(Path folder, Release release, FlinkCluster cluster) throws IOException {
    List<Object> scrapes = new ArrayList<>();
    Map.of("jobManager", cluster.jobManager(), "taskManager", cluster.taskManagers().get(0))
        .forEach(
            (name, process) -> scrapes.add(scrape(release, name, cluster.prometheusPort(process))));
    Object settings =
        Map.of(
            "global", Map.of("scrape_interval", "1s", "evaluation_interval", "5s"),
            "rule_files", List.of(release.writeRules(folder).toString()),
            "scrape_configs", scrapes);
    server =
        new Shell(folder)
            .start(
                folder.resolve("prometheus.log"),
                Tools.find("prometheus/bin/prometheus"),
                "--config.file="
                    + Files.writeString(folder.resolve("prometheus.yaml"), Json.write(settings)),
                "--storage.tsdb.path=" + folder.resolve("prometheus"),
                "--web.listen-address=" + address);
  }

  static List<String> selectorsIn(String expr) {
    return SELECTOR.matcher(expr).results().map(MatchResult::group).toList();
  }

  List<JsonNode> query(String expr) {
    return get("query?query=" + URLEncoder.encode(expr, UTF_8))
        .get("result")
        .valueStream()
        .toList();
  }

  /** The value of a query that has exactly one. */
  double value(String expr) {
    List<JsonNode> found = query(expr);
    assertThat(found).as(expr).hasSize(1);
    return Double.parseDouble(found.get(0).at("/value/1").asText());
  }

  /** Each selector must find series that have the labels which the text groups by or prints. */
  void assertIsScraped(String expr, String text) {
    List<String> labels =
        LABELS
            .matcher(text)
            .results()
            .flatMap(found -> Pattern.compile("[, ]+").splitAsStream(found.group(1)))
            .toList();
    assertThat(selectorsIn(expr)).isNotEmpty();
    for (String selector : selectorsIn(expr)) {
      if (selector.startsWith(STOPPED)) {
        continue;
      }
      // Flink's own metrics are of the whole job.
      List<String> own =
          labels.stream()
              .filter(label -> selector.contains("_tidewater_") || !label.equals("table"))
              .toList();
      assertThat(query(selector))
          .as("%s, with %s", selector, labels)
          .isNotEmpty()
          .allMatch(sample -> own.stream().allMatch(sample.get("metric")::has));
    }
  }

  JsonNode get(String path) {
    try (InputStream body =
        URI.create("http://" + address + "/api/v1/" + path).toURL().openStream()) {
      return Json.read(new String(body.readAllBytes(), UTF_8)).get("data");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    server.close();
  }

  /** The jobs share their processes here, so each gets the labels of its pods by its name. */
  private static Object scrape(Release release, String process, int port) {
    List<Object> relabel = new ArrayList<>();
    for (String job : List.of("live", "repair", "maintain")) {
      String jobName = job.equals("live") ? Site.NAME + "|" + VIEW : Site.NAME + "_" + job;
      release
          .targetLabels(job, process)
          .forEach(
              (label, value) ->
                  relabel.add(
                      Map.of(
                          "source_labels", List.of("job_name"),
                          "regex", jobName,
                          "target_label", label,
                          "replacement", value)));
    }
    return Map.of(
        "job_name", process,
        "static_configs", List.of(Map.of("targets", List.of("127.0.0.1:" + port))),
        "metric_relabel_configs", relabel);
  }
}
