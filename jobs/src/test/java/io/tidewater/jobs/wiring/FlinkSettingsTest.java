package io.tidewater.jobs.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlinkSettingsTest {
  @TempDir Path directory;

  @Test
  void theClustersOptionsBeatDefaultsAndLoseToTheFile() throws IOException {
    var cluster =
        Configuration.fromMap(
            Map.of("state.backend", "hashmap", "execution.checkpointing.interval", "7s"));
    Configuration stated = FlinkSettings.of(pipelineWith("checkpoint-interval: 200ms"), cluster);
    Pipeline silent = pipelineWith("");
    Configuration settings = FlinkSettings.of(silent, cluster);

    assertThat(stated.get(CheckpointingOptions.CHECKPOINTING_INTERVAL)).hasMillis(200);
    assertThat(settings.get(CheckpointingOptions.CHECKPOINTING_INTERVAL)).hasSeconds(7);
    assertThat(settings.get(StateBackendOptions.STATE_BACKEND)).isEqualTo("hashmap");

    Jobs.maintain(silent, new MaintainOptions(Effort.STEADY)).insistOn(settings);
    assertThat(settings.get(RestartStrategyOptions.RESTART_STRATEGY))
        .isEqualTo("exponential-delay");
  }

  private Pipeline pipelineWith(String option) throws IOException {
    String text =
        """
        name: orders
        job: upsert
        source: {topics: [orders], brokers: "127.0.0.1:1"}
        catalog: {type: hadoop, warehouse: "%s"}
        columns: {id: string, revision: long, at: timestamptz}
        event-time: {column: at}
        upsert: {key: id, order-by: revision}
        table: {name: shop.orders}
        %s
        """
            .formatted(directory, option);
    Path file = Files.writeString(directory.resolve("pipeline.yaml"), text);
    return PipelineFile.readForCluster(file).pipeline();
  }
}
