package io.tidewater.testing.deployment.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Neither Kubernetes, the operator nor Flink complains of an option that does not exist. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FlinkOptionsTest {
  private static final String FLAG = "true|false";
  private static final String COUNT = "[1-9][0-9]*";
  private static final String DURATION = COUNT + " ?(s|m|min|h|d)";

  /**
   * The operator's jars are not at hand, so these were looked up in the source of its release
   * 1.15.0: KubernetesOperatorConfigOptions and AutoScalerOptions. Look up any that you add.
   */
  private static final Map<String, String> OPERATOR_OPTIONS =
      Map.ofEntries(
          Map.entry("kubernetes.operator.deployment.rollback.enabled", FLAG),
          Map.entry("kubernetes.operator.job.restart.failed", FLAG),
          Map.entry("kubernetes.operator.job.upgrade.last-state-fallback.enabled", FLAG),
          Map.entry(
              "kubernetes.operator.periodic.savepoint.interval", DURATION + "|(\\S+ ){5,6}\\S+"),
          Map.entry("kubernetes.operator.savepoint.dispose-on-delete", FLAG),
          Map.entry("kubernetes.operator.savepoint.history.max.age", DURATION),
          Map.entry("kubernetes.operator.savepoint.history.max.count", COUNT),
          Map.entry("kubernetes.operator.snapshot.resource.enabled", FLAG),
          Map.entry("job.autoscaler.enabled", FLAG),
          Map.entry("job.autoscaler.metrics.window", DURATION),
          Map.entry("job.autoscaler.scale-down.interval", DURATION),
          Map.entry("job.autoscaler.utilization.target", "0\\.[0-9]+"),
          Map.entry("job.autoscaler.vertex.max-parallelism", COUNT),
          Map.entry("job.autoscaler.vertex.min-parallelism", COUNT));

  private Distribution flink;

  @BeforeAll
  void load() throws Exception {
    flink = new Distribution();
  }

  @AfterAll
  void unload() throws IOException {
    if (flink != null) {
      flink.close();
    }
  }

  @ParameterizedTest
  @MethodSource("io.tidewater.testing.deployment.chart.Chart#examples")
  void everyRenderedOptionExistsAndTakesItsValue(String example) {
    for (Job job : Chart.render(example).jobs()) {
      assertThat(job.optionsWithMemory().entrySet())
          .allSatisfy(
              option -> {
                if (OPERATOR_OPTIONS.containsKey(option.getKey())) {
                  assertThat(option.getValue()).matches(OPERATOR_OPTIONS.get(option.getKey()));
                } else {
                  flink.check(option.getKey(), option.getValue());
                }
              });
    }
  }

  @ParameterizedTest
  @CsvSource({
    "execution.checkpointing.dirr, s3://a, no option",
    "state.checkpoints.dir, s3://a, no option",
    "job.autoscaler.enable, true, no option",
    "metrics.reporter.prom.prot, 9249, no option",
    "s3.endpiont, a, no option",
    "pipeline.max-parallelism, 1e+06, does not take",
    "execution.checkpointing.externalized-checkpoint-retention, NEVER, does not take"
  })
  void aWrongOptionIsNoticed(String key, String value, String message) {
    assertThatThrownBy(() -> flink.check(key, value)).hasMessageContaining(message);
  }

  @Test
  void theOperatorSetsNoIntervalAndTheKubeletSeesTheIndex() {
    for (Job job : Chart.render("on-demand", "live.upgradeMode=last-state").jobs()) {
      assertThat(job.options()).containsEntry("execution.checkpointing.interval", "1 min");
      for (String process : List.of(Job.JOB_MANAGER, Job.TASK_MANAGER)) {
        assertThat(job.variable(process, "TIDEWATER_INDEX_FILES")).isEqualTo("named");
      }
    }
  }

  @Test
  void theIndexsMemoryIsInThePodAndOutOfTheJvm() throws Exception {
    var without =
        Chart.render("minimal", "taskManager.indexMemory=0Mi").job("live").optionsWithMemory();
    var with =
        Chart.render("minimal", "taskManager.indexMemory=6Gi").job("live").optionsWithMemory();

    assertThat(flink.taskManagerMebibytes(with, "TotalProcessMemorySize")).isEqualTo(2048 + 6144);
    assertThat(flink.taskManagerMebibytes(with, "TotalFlinkMemorySize"))
        .isEqualTo(flink.taskManagerMebibytes(without, "TotalFlinkMemorySize"));
  }

  @ParameterizedTest
  @MethodSource("io.tidewater.testing.deployment.chart.Chart#examples")
  void theLeastMemoryLeavesAHeapAndOnlyOpenWindowsGetManagedMemory(String example)
      throws Exception {
    for (Job job :
        Chart.render(example, "taskManager.memory=1536Mi", "live.taskManager.memory=1536Mi")
            .jobs()) {
      assertThat(flink.taskManagerMebibytes(job.optionsWithMemory(), "JvmHeapMemorySize"))
          .isGreaterThan(384);
      assertThat(flink.taskManagerMebibytes(job.optionsWithMemory(), "ManagedMemorySize") > 0)
          .isEqualTo(
              List.of("rollup", "many-tables").contains(example) && job.kind().equals("live"));
    }
  }
}
