package io.tidewater.testing.deployment.chart;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** No network plugin runs here, so this applies Kubernetes' rules for ingress to the policy. */
class NetworkPolicyTest {
  private static final String NAME = "app.kubernetes.io/name";
  private static final String OWN = "default";
  private static final int REST = 8081;
  private static final int METRICS = 9249;

  /** Flink's ports for RPC and blobs, and one that a TaskManager might choose for records. */
  private static final List<Integer> PORTS = List.of(6122, 6123, 6124, REST, METRICS, 40_123);

  private record Pod(String namespace, Map<String, String> labels) {}

  /** The one label that the operator's chart and its OLM bundle give its pods in 1.15.0. */
  private static final Pod OPERATOR = new Pod("flink", Map.of(NAME, "flink-kubernetes-operator"));

  private static final Pod PROMETHEUS = new Pod("monitoring", Map.of(NAME, "prometheus"));

  @Test
  void byDefaultEachReachesWhatItNeedsAndNoMore() {
    Manifests rendered = Chart.render("on-demand", "repair.enabled=true");
    List<Pod> pods = podsOf(rendered);
    Pod ofOtherRelease =
        new Pod(OWN, Map.of(NAME, "tidewater", "app.kubernetes.io/instance", "sales"));

    assertThat(pods).hasSize(10);
    for (Pod pod : pods) {
      pods.forEach(own -> assertThat(reached(rendered, own, pod)).isEqualTo(PORTS));
      assertThat(reached(rendered, OPERATOR, pod)).containsExactly(REST, METRICS);
      for (Pod other : List.of(PROMETHEUS, ofOtherRelease, new Pod("other", pod.labels()))) {
        assertThat(reached(rendered, other, pod)).containsExactly(METRICS);
      }
    }
    assertThat(reached(rendered, PROMETHEUS, ofOtherRelease)).isEqualTo(PORTS);
  }

  @Test
  void theValuesNarrowAndWidenIt() {
    String namespace = "namespaceSelector.matchLabels.kubernetes\\.io/metadata\\.name=";
    Manifests rendered =
        Chart.render(
            "minimal",
            "networkPolicy.operator[0]." + namespace + "flink",
            "networkPolicy.metrics[0]." + namespace + "monitoring",
            "networkPolicy.ingress[0].from[0]." + namespace + "proxy",
            "networkPolicy.ingress[0].ports[0].port=8081");
    Pod pod = podsOf(rendered).get(0);

    assertThat(reached(rendered, OPERATOR, pod)).containsExactly(REST);
    assertThat(reached(rendered, new Pod("other", OPERATOR.labels()), pod)).isEmpty();
    assertThat(reached(rendered, PROMETHEUS, pod)).containsExactly(METRICS);
    assertThat(reached(rendered, new Pod("proxy", Map.of()), pod)).containsExactly(REST);
  }

  @Test
  void onlyTheValueTurnsItOff() {
    assertThat(Chart.render("minimal", "networkPolicy=null").ofKind("NetworkPolicy")).hasSize(1);
    assertThat(Chart.render("minimal", "networkPolicy.enabled=false").ofKind("NetworkPolicy"))
        .isEmpty();
  }

  private static List<Pod> podsOf(Manifests rendered) {
    List<Pod> pods = new ArrayList<>();
    for (Job job : rendered.jobs()) {
      for (String process : List.of(Job.JOB_MANAGER, Job.TASK_MANAGER)) {
        Map<String, String> labels = new HashMap<>();
        job.pod(process)
            .at("/metadata/labels")
            .forEachEntry((name, value) -> labels.put(name, value.asText()));
        pods.add(new Pod(OWN, labels));
      }
    }
    return pods;
  }

  private static List<Integer> reached(Manifests rendered, Pod from, Pod to) {
    JsonNode policy = rendered.get("NetworkPolicy", Chart.RELEASE).get("spec");
    assertThat(policy.get("policyTypes").toString()).isEqualTo("[\"Ingress\"]");
    if (!selects(policy.get("podSelector"), to.labels())) {
      return PORTS;
    }
    return PORTS.stream()
        .filter(port -> each(policy, "ingress").anyMatch(rule -> admits(rule, from, port)))
        .toList();
  }

  private static boolean admits(JsonNode rule, Pod from, int port) {
    return (rule.path("ports").isEmpty()
            || each(rule, "ports").anyMatch(open -> open.get("port").asInt() == port))
        && (rule.path("from").isEmpty() || each(rule, "from").anyMatch(peer -> is(peer, from)));
  }

  private static boolean is(JsonNode peer, Pod pod) {
    JsonNode namespaces = peer.path("namespaceSelector");
    return selects(peer.path("podSelector"), pod.labels())
        && (namespaces.isObject()
            ? selects(namespaces, Map.of("kubernetes.io/metadata.name", pod.namespace()))
            : pod.namespace().equals(OWN));
  }

  private static boolean selects(JsonNode selector, Map<String, String> labels) {
    return selector.path("matchLabels").properties().stream()
        .allMatch(label -> label.getValue().asText().equals(labels.get(label.getKey())));
  }

  private static Stream<JsonNode> each(JsonNode parent, String list) {
    return parent.path(list).valueStream();
  }
}
