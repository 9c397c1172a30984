package io.tidewater.cli.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.home.HeldLock;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.jobs.wiring.FlinkSettings;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Upkeep beside a stream: a run's own, and the maintain job. */
@Tag("slow")
class SteadyUpkeepTest extends MaintainCase {
  private static final int COMMITS = 12;

  @Test
  void aRunCompactsItsOwnFiles() {
    pipeline.withUpkeep().with("maintenance", "{interval: 50ms}");
    try (BackgroundCommand run = pipeline.start()) {
      commitOneByOne(run);
      run.awaitThat("a compaction", () -> dataFiles(pipeline.table()) < COMMITS / 2);
      put("key 0", 2);
      awaitCommit(run);
      assertThat(run.stop().exits(0).err()).doesNotContain("Restarting", "Maintenance failed");
    }
    assertComplete();
  }

  @Test
  void aRunThatCatchesUpEndsWithARoundUnlessTheLockIsTaken() {
    writeSmallFiles();
    pipeline.withUpkeep().with("maintenance", "{interval: 1h, keep-snapshots: 1ms}");

    HeldLock lock = Home.open(pipeline.cli().home()).lockPipeline(pipeline.name() + " maintain");
    try (lock) {
      pipeline.catchUp();
      assertThat(pipeline.table().snapshots()).hasSizeGreaterThan(1);
      try (BackgroundCommand once =
          pipeline.cli().start(pipeline.arguments("maintain", "--once"))) {
        once.awaitNote("Waiting");
        assertThat(once.stop().exits(1).out()).isEmpty();
      }
    }
    pipeline.catchUp();

    assertThat(pipeline.table().snapshots()).hasSize(1);
    assertComplete();
  }

  @Test
  void theCommandWorksBesideARunButNotBesideItself() {
    pipeline.withUpkeep().with("maintenance", "{interval: 50ms}");
    try (BackgroundCommand maintain = pipeline.cli().start(pipeline.arguments("maintain"))) {
      maintain.awaitNote("Maintaining");
      assertThat(pipeline.command("maintain", "--once").exits(1).err())
          .contains("already being maintained");
      try (BackgroundCommand run = pipeline.start()) {
        commitOneByOne(run);
        maintain.awaitOutput("shop.orders: rewrote");
        assertThat(run.stop().exits(0).err()).doesNotContain("Restarting");
      }
      assertThat(maintain.stop().exits(0).err()).doesNotContain("failed");
    }
    assertThat(dataFiles(pipeline.table())).isLessThan(COMMITS / 2);
    assertComplete();
  }

  @Test
  void aFailedRoundEndsNeitherARunNorTheJob() {
    writeSmallFiles();
    pipeline.withUpkeep().with("maintenance", "{interval: 50ms}");
    pipeline.table().updateProperties().set("history.expire.max-snapshot-age-ms", "soon").commit();

    assertThat(pipeline.command("maintain", "--once").exits(1).err()).contains("soon");
    put("b", 1);
    assertThat(pipeline.catchUp().err()).containsOnlyOnce("Maintenance failed");
    try (BackgroundCommand maintain = pipeline.cli().start(pipeline.arguments("maintain"))) {
      maintain.awaitNote("will be tried again");
      pipeline.table().updateProperties().set("history.expire.max-snapshot-age-ms", "1").commit();
      maintain.awaitOutput("shop.orders: expired");
      assertThat(maintain.stop().exits(0).err()).containsOnlyOnce("will be tried again");
    }
    assertComplete();
  }

  @Test
  void theBoundedJobDoesOneThoroughRound() throws Exception {
    writeSmallFiles();
    pipeline.with("maintenance", "{keep-snapshots: 1ms}");
    Pipeline read =
        PipelineFile.read(pipeline.file(), Map.of())
            .pipeline()
            .withCatalog(pipeline.catalogProperties());
    Configuration loopback = new Configuration();
    loopback.set(RestOptions.BIND_ADDRESS, "127.0.0.1");
    loopback.set(JobManagerOptions.BIND_HOST, "127.0.0.1");
    loopback.set(TaskManagerOptions.BIND_HOST, "127.0.0.1");
    Configuration settings = FlinkSettings.of(read, loopback);

    FlinkJob job = Jobs.maintain(read, new MaintainOptions(Effort.THOROUGH));
    job.insistOn(settings);
    var environment = StreamExecutionEnvironment.createLocalEnvironment(settings);
    job.addTo(environment);
    environment.execute();

    assertThat(dataFiles(pipeline.table())).isOne();
    assertThat(pipeline.table().snapshots()).hasSize(1);
    assertComplete();
  }

  private void commitOneByOne(BackgroundCommand run) {
    for (int i = 0; i < COMMITS; i++) {
      put("key " + i, 1);
      awaitCommit(run);
    }
  }
}
