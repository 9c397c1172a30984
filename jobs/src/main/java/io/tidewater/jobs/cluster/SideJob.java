package io.tidewater.jobs.cluster;

import io.tidewater.jobs.FlinkJob;
import io.tidewater.jobs.Jobs;
import io.tidewater.jobs.RunOptions;
import io.tidewater.jobs.SourceTopics;
import io.tidewater.jobs.pipeline.Pipeline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A job that reads a side topic. Only the live job takes a table's columns from records. */
abstract class SideJob implements JobCommand {
  @Mixin private ReadOptions reading;
  @Spec private CommandSpec command;

  abstract String topic(Pipeline pipeline);

  abstract FlinkJob job(Pipeline pipeline, RunOptions options);

  @Override
  public void submitTo(Cluster cluster) throws Exception {
    Pipeline pipeline = reading.pipeline(cluster, awaiting -> Optional.empty());
    SourceTopics topics = new SourceTopics(pipeline.kafka(), List.of(topic(pipeline)));
    Configuration settings = reading.applyTo(cluster.settings(pipeline, command.name()));
    FlinkJob job =
        cluster.prepare(
            () -> {
              Cluster.requireStateToFit(pipeline, command.name(), settings);
              return job(pipeline, reading.options(topics, RunOptions.OpenWindows.KEEP));
            });
    cluster.run(job, settings, Map.of());
  }

  @Command(name = "repair", description = "Brings the late events that were held into the table.")
  static final class Repair extends SideJob {
    @Override
    String topic(Pipeline pipeline) {
      return pipeline.late().topic();
    }

    @Override
    FlinkJob job(Pipeline pipeline, RunOptions options) {
      return Jobs.repair(pipeline, options);
    }
  }

  @Command(name = "replay", description = "Tries the dead letters again.")
  static final class Replay extends SideJob {
    @Override
    String topic(Pipeline pipeline) {
      return pipeline.deadLetterTopic();
    }

    @Override
    FlinkJob job(Pipeline pipeline, RunOptions options) {
      return Jobs.replay(pipeline, options);
    }
  }
}
