package io.tidewater.testing.deployment.runbooks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.Runbook;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the runbooks' {@code helm} commands ask of the operator, which itself does not run here. */
class OperatorCommandsTest {
  @TempDir Path folder;

  @Test
  void afterABadDeployEveryJobStartsWithoutState() throws IOException {
    var steps = render("bad-deploy");

    assertThat(steps).hasSize(1);
    assertThat(steps.get(0).values())
        .map(job -> job.get("state").asText() + " " + job.has("initialSavepointPath"))
        .hasSize(2)
        .containsOnly("running false");
  }

  @Test
  void skippingIsTakenAwayAgain() throws IOException {
    assertThat(render("offsets-expired"))
        .map(jobs -> arguments(jobs.get("orders")).contains("--skip-missing"))
        .containsExactly(true, false);
  }

  @Test
  void theReplayJobComesAndGoes() throws IOException {
    assertThat(render("dead-letters"))
        .map(jobs -> jobs.containsKey("orders-replay"))
        .containsExactly(false, true, false);
  }

  @Test
  void theEraseJobComesAndGoes() throws IOException {
    var steps = render("erasure");

    assertThat(steps).map(jobs -> jobs.containsKey("orders-erase")).containsExactly(true, false);
    assertThat(arguments(steps.get(0).get("orders-erase")))
        .containsSequence("--column", "buyer.id");
  }

  /** For each command, the {@code spec.job} of each FlinkDeployment, by its name. */
  private List<Map<String, JsonNode>> render(String runbook) throws IOException {
    Path chart = Artifacts.checkout().resolve("helm");
    Shell shell =
        new Shell(folder)
            .withPath(Tools.helm().getParent())
            .with(Map.of("RELEASE", "orders", "COLUMN", "buyer.id"))
            .with("CHART", chart)
            .with("VALUES", chart.resolve("examples/minimal.yaml"));
    List<Map<String, JsonNode>> steps = new ArrayList<>();
    String script = Runbook.named(runbook).script(Runbook.OPERATOR).replace("\\\n", "");
    for (String line : script.lines().filter(each -> each.startsWith("helm ")).toList()) {
      String yaml = shell.script(line.replace("helm upgrade", "helm template")).ok().out();
      Map<String, JsonNode> jobs = new TreeMap<>();
      try (var documents = new YAMLMapper().readerFor(JsonNode.class).<JsonNode>readValues(yaml)) {
        documents.readAll().stream()
            .filter(each -> each.path("kind").asText().equals("FlinkDeployment"))
            .forEach(each -> jobs.put(each.at("/metadata/name").asText(), each.at("/spec/job")));
      }
      steps.add(jobs);
    }
    return steps;
  }

  private static List<String> arguments(JsonNode job) {
    return job.get("args").valueStream().map(JsonNode::asText).toList();
  }
}
