package io.tidewater.testing.deployment.chart;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.testing.deployment.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One release for a pipeline with many tables. */
class ManyTablesChartTest {
  private static final String EXAMPLE = "many-tables";

  @TempDir Path folder;

  @Test
  void theFileStaysAsItIsAndItsRollupGetsRepairAndMemory() throws IOException {
    Manifests rendered =
        Chart.render(EXAMPLE, "taskManager.disk=50Gi", "live.taskManager.indexMemory=512Mi");
    Job live = rendered.job("live");

    assertThat(rendered.jobs()).extracting(Job::kind).containsExactly("live", "repair", "maintain");
    assertThat(rendered.pipeline(live)).isEqualTo(Chart.pipelineOf(EXAMPLE)).contains("{1}");
    assertThat(live.options()).containsEntry("taskmanager.memory.managed.fraction", "0.3");
    assertThat(live.text("/job/upgradeMode")).isEqualTo("savepoint");
    assertThat(live.text("/taskManager/resource/memory")).isEqualTo((4096 + 512) + "m");
    assertThat(live.volume(Job.TASK_MANAGER, "scratch").at("/emptyDir/sizeLimit").asText())
        .isEqualTo("50Gi");
    assertThat(rendered.job("repair").text("/taskManager/resource/memory")).isEqualTo("3072m");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      table: {name: 'web.{field:meta.kind}'} | 2048m
      table: {name: 'web.${NAME}'}           | 1536m
      """)
  void aPlaceholderIsASignOfManyTablesAndAVariableIsNot(String options, String memory)
      throws IOException {
    Manifests rendered = Manifests.of(template(options).ok().out());

    assertThat(rendered.pipeline(rendered.job("live"))).contains(options);
    assertThat(rendered.job("live").text("/jobManager/resource/memory")).isEqualTo(memory);
  }

  @Test
  void aTableIsPartOfARequest() {
    String jobs = "backfill.enabled=true,backfill.sourceTable=old.t,audit.enabled=true";
    Manifests first = Chart.render(EXAMPLE, jobs, "backfill.table=mirror.a,audit.table=mirror.c");
    Manifests second = Chart.render(EXAMPLE, jobs, "backfill.table=mirror.b");

    assertThat(first.job("backfill").arguments()).containsSequence("--table", "mirror.a");
    assertThat(first.job("audit").arguments()).containsSequence("--table", "mirror.c");
    assertThat(second.job("audit").arguments()).doesNotContain("--table");
    assertThat(first.job("backfill").variable(Job.JOB_MANAGER, "TIDEWATER_REQUEST"))
        .isNotEqualTo(second.job("backfill").variable(Job.JOB_MANAGER, "TIDEWATER_REQUEST"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {job: rollup}                              | repair.enabled=false | would never reach the table
      {privacy: {tokenize: [email]}}             | envFrom=null         | need TIDEWATER_SECRET
      {table: {properties: {my.token: hunter2}}} | repair.enabled=auto  | a secret in tables[1].table.properties.my.token
      {} | backfill.enabled=true,backfill.sourceTable=old.t             | backfill.table is required
      """)
  void anEntryIsCheckedLikeTheTopLevel(String entry, String settings, String message)
      throws IOException {
    Shell.Result result = template("tables: [{}, " + entry + "]", settings);

    assertThat(result.exit()).isNotZero();
    assertThat(result.all()).contains(message).doesNotContain("hunter2");
  }

  private Shell.Result template(String options, String... settings) throws IOException {
    Path pipeline =
        Files.writeString(
            folder.resolve("pipeline.yaml"),
            "{source: {brokers: b}, catalog: {type: rest}, job: ingest, %s}".formatted(options));
    return Chart.template(
        Chart.RELEASE,
        "-f",
        Chart.example("minimal"),
        "--set-file=pipeline=" + pipeline,
        Chart.set(settings));
  }
}
