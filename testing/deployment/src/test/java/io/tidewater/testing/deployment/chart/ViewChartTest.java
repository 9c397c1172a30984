package io.tidewater.testing.deployment.chart;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The view in {@code docs/kubernetes.md}. It is no example, because its check needs a catalog. */
class ViewChartTest {
  @TempDir Path folder;

  @Test
  void itNeedsNoBrokersAndNoRepairAndGetsMemoryForItsState() throws IOException {
    Manifests rendered = Manifests.of(template().ok().out());

    assertThat(rendered.jobs()).extracting(Job::kind).containsExactly("live", "maintain");
    assertThat(rendered.pipeline(rendered.job("live")))
        .contains("job: view")
        .doesNotContain("brokers");
    assertThat(rendered.jobs())
        .map(job -> job.options().get("taskmanager.memory.managed.fraction"))
        .containsExactly("0.3", "0");
  }

  @Test
  void itsAuditGetsMemoryToSortIn() throws IOException {
    Manifests rendered = Manifests.of(template("audit.enabled=true").ok().out());

    assertThat(rendered.job("audit").options())
        .containsEntry("taskmanager.memory.managed.fraction", "0.3");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "repair.enabled",
        "replay.enabled",
        "erase.enabled",
        "backfill.enabled",
        "restate.enabled",
        "live.skipMissing",
        "live.autoscaler.enabled"
      })
  void whatIsForKafkaIsRefused(String value) throws IOException {
    Shell.Result result = template(value + "=true");

    assertThat(result.exit()).isNotZero();
    assertThat(result.all()).contains(value + " does not apply to a view");
  }

  private Shell.Result template(String... settings) throws IOException {
    String page = Files.readString(Artifacts.checkout().resolve("docs/kubernetes.md"));
    String values = page.substring(page.indexOf("## Views")).split("```(yaml)?", -1)[1];
    return Chart.template(
        Chart.RELEASE,
        "-f",
        Chart.example("minimal"),
        "-f",
        Files.writeString(folder.resolve("view.yaml"), values),
        Chart.set(settings));
  }
}
