package io.tidewater.testing.deployment.chart;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When there is a repair job, and when the live job is told that there is none. */
class RepairTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      job: upsert                                     | auto  | false
      job: Ingest, late: {policy: apply, topic: copy} | auto  | false
      job: history                                    | auto  | false
      job: Rollup                                     | auto  | true
      job: upsert, late: {policy: HOLD}               | auto  | true
      job: upsert, late: {policy: "${LATE:-apply}"}   | auto  | true
      job: "${JOB}"                                   | auto  | true
      tables: [{job: upsert}, {job: ingest}]          | auto  | false
      job: upsert, tables: [{}, {job: rollup}]        | auto  | true
      job: rollup, tables: [{job: upsert}]            | auto  | false
      job: rollup, table: {name: t}, tables: [{job: upsert}]  | auto  | true
      job: upsert, tables: [{late: {policy: hold}}]   | auto  | true
      job: upsert, late: {policy: hold}, tables: [{late: {topic: t}}] | auto | true
      job: upsert, late: {policy: hold}, tables: [{late: {}}] | false | false
      job: upsert                                     | true  | true
      job: upsert                                     | false | false
      """)
  void repairRunsUnlessThePipelineIsSureToHoldNothing(String options, String enabled, boolean runs)
      throws IOException {
    Path pipeline =
        Files.writeString(
            folder.resolve("pipeline.yaml"),
            "{source: {brokers: b}, catalog: {type: rest}, %s}".formatted(options));
    Manifests rendered =
        Manifests.of(
            Chart.template(
                    Chart.RELEASE,
                    "-f",
                    Chart.example("minimal"),
                    "--set-file=pipeline=" + pipeline,
                    Chart.set("repair.enabled=" + enabled, "monitoring.rules.enabled=true"))
                .ok()
                .out());

    assertThat(rendered.names("FlinkDeployment").contains("orders-repair")).isEqualTo(runs);
    assertThat(rendered.ofKind("PrometheusRule").toString().contains("TidewaterRepairJobDown"))
        .isEqualTo(runs);
    assertThat(rendered.job("live").variable(Job.JOB_MANAGER, "TIDEWATER_NO_REPAIR"))
        .isEqualTo(enabled.equals("auto") && !runs ? "true" : "");
  }
}
