package io.tidewater.testing.deployment.chart;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.FlinkCluster;
import io.tidewater.testing.deployment.rig.Json;
import io.tidewater.testing.deployment.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A view as the chart deploys it, on real Flink. Its catalog and its state are on local disk. */
@Tag("soak")
class ViewFailoverTest {
  @TempDir Path folder;

  @Test
  void neitherANewJobManagerNorANewClusterComputesItAfresh() throws Exception {
    Path view =
        pipeline(
            "totals",
            """
            job: view
            view: {query: "SELECT city, COUNT(*) AS n FROM shop.sales GROUP BY city"}""");
    sell("Oslo");
    try (ApiServer server = new ApiServer(folder.resolve("kubernetes"));
        NativeCluster live =
            new NativeCluster(server, install(server, view), folder.resolve("pod"))) {
      live.startTaskManager();
      live.await("the first rows", () -> steps() == 1);

      live.restartJobManager();
      sell("Oslo");
      live.await("the next step", () -> steps() > 1);
      live.await("the program", () -> live.log().contains("was recovered successfully"));
      assertThat(live.log()).containsOnlyOnce("afresh");
    }

    sell("Bergen");
    List<String> arguments =
        List.of(
            "run", view.toString(), "--until-caught-up", "--from-savepoint", newestCheckpoint());
    try (FlinkCluster next =
        FlinkCluster.in(folder.resolve("next"))
            .option("execution.shutdown-on-application-finish", "false")
            .application(arguments)) {
      next.awaitJob("totals", "FINISHED");
      assertThat(next.logs()).doesNotContain("afresh");
    }
    assertThat(Json.lines(tidewater("scan", view)))
        .map(row -> row.get("city").asText() + " " + row.get("n"))
        .containsExactlyInAnyOrder("Oslo 2", "Bergen 1");
  }

  private Job install(ApiServer server, Path view) throws IOException {
    Path values =
        Files.writeString(
            folder.resolve("values.yaml"),
            """
            image: {repository: tidewater}
            storage: {path: "file://%s"}
            pod: {volumes: [{name: state, emptyDir: {}}], volumeMounts: [{name: state, mountPath: /state}]}
            flinkConfiguration:
              high-availability.kubernetes.leader-election: {lease-duration: 6s, renew-deadline: 5s, retry-period: 1s}
            """
                .formatted(folder.resolve("state")));
    Manifests rendered =
        Manifests.of(
            Chart.template(
                    Chart.RELEASE, "-n", "default", "-f", values, "--set-file=pipeline=" + view)
                .ok()
                .out());
    List<JsonNode> builtIn =
        rendered.all().stream()
            .filter(resource -> !resource.get("kind").asText().equals("FlinkDeployment"))
            .toList();
    server
        .create("default", Json.write(Map.of("apiVersion", "v1", "kind", "List", "items", builtIn)))
        .ok();
    return rendered.job("live");
  }

  private void sell(String city) throws IOException {
    Path sales =
        pipeline(
            "sales",
            """
            job: ingest
            source: {topics: [sales]}
            columns: {city: string, sold_at: timestamptz}
            event-time: {column: sold_at}""");
    Path event =
        Files.writeString(
            folder.resolve("event.jsonl"),
            Json.write(Map.of("city", city, "sold_at", "2026-03-02T10:00:00Z")) + "\n");
    tidewater("run", sales, "--input", event, "--until-caught-up", "--no-maintain");
  }

  /** Each step is a snapshot, and so has a manifest list. */
  private long steps() throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("warehouse/shop/totals/metadata"))) {
      return files.filter(file -> file.getFileName().toString().startsWith("snap-")).count();
    }
  }

  private String newestCheckpoint() throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve("state/checkpoints"))) {
      return files
          .filter(file -> file.endsWith("_metadata"))
          .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
          .orElseThrow()
          .getParent()
          .toUri()
          .toString();
    }
  }

  private Path pipeline(String name, String job) throws IOException {
    return Files.writeString(
        folder.resolve(name + ".yaml"),
        """
        name: %1$s
        %2$s
        table: {name: shop.%1$s}
        checkpoint-interval: 1s
        catalog:
          type: jdbc
          uri: jdbc:sqlite:%3$s/catalog.db
          warehouse: %3$s/warehouse
          io-impl: io.tidewater.sinks.catalog.LocalFileIO
        """
            .formatted(name, job, folder));
  }

  private String tidewater(Object... arguments) {
    return new Shell(folder)
        .with("TIDEWATER_JAVA_OPTS", Shell.QUICK_START)
        .run(Artifacts.command(), List.of(arguments), "--home", folder.resolve("home"))
        .ok()
        .out();
  }
}
