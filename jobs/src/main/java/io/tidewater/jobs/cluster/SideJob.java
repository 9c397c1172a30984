package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.launch.SourceTopics;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.progress.TopicPosition;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A job that reads a side topic. Only the live job takes a table's columns from records. */
abstract class SideJob implements ClusterCommand {
  @Mixin ReadOptions reading;
  @Spec private CommandSpec command;

  abstract String topic(Pipeline pipeline);

  abstract FlinkJob job(Pipeline pipeline, RunOptions options);

  /** A job that is ready to be submitted. */
  record Prepared(FlinkJob job, Configuration settings, RunOptions options) {}

  @Override
  public void submitTo(Cluster cluster) throws Exception {
    Prepared prepared = prepare(cluster, pipeline(cluster));
    cluster.run(prepared.job(), prepared.settings(), Map.of());
  }

  Pipeline pipeline(Cluster cluster) throws IOException, InterruptedException {
    return reading.pipeline(cluster, awaiting -> Optional.empty());
  }

  Prepared prepare(Cluster cluster, Pipeline pipeline) throws IOException, InterruptedException {
    SourceTopics topics = new SourceTopics(pipeline.kafka(), List.of(topic(pipeline)));
    Configuration settings = reading.applyTo(cluster.settings(pipeline, command.name()));
    return cluster.prepare(
        () -> {
          Cluster.requireStateToFit(pipeline, command.name(), settings);
          RunOptions options = reading.options(topics, RunOptions.OpenWindows.KEEP);
          return new Prepared(job(pipeline, options), settings, options);
        });
  }

  @Command(name = "repair", description = "Brings the late events that were held into the table.")
  static final class Repair extends SideJob {
    @Option(names = "--force", description = Jobs.FORCE_REPAIR)
    private boolean force;

    @Override
    String topic(Pipeline pipeline) {
      return pipeline.late().topic();
    }

    @Override
    FlinkJob job(Pipeline pipeline, RunOptions options) {
      return Jobs.repair(pipeline, options.with(OnHarm.of(force)));
    }
  }

  @Command(name = "replay", description = "Tries the dead letters again.")
  static final class Replay extends SideJob {
    @Option(names = "--force", description = Jobs.FORCE_REPLAY)
    private boolean force;

    @Mixin private RequestOption request;

    @Override
    public void submitTo(Cluster cluster) throws Exception {
      if (!request.isGiven()) {
        super.submitTo(cluster);
        return;
      }
      reading.finishWhenCaughtUp();
      Pipeline pipeline = pipeline(cluster);
      if (request.isDone(cluster, pipeline, () -> "")) {
        OneOffCommand.finish(cluster, pipeline, "replay");
        return;
      }
      Prepared prepared = prepare(cluster, pipeline);
      if (cluster.runToItsEnd(prepared.job(), prepared.settings())
          && cluster.prepare(() -> hasCaughtUp(pipeline, prepared.options()))) {
        request.recordAsDone(cluster, pipeline, () -> "");
      }
    }

    /** A job that was stopped with a savepoint has finished too. */
    private static boolean hasCaughtUp(Pipeline pipeline, RunOptions options) {
      try (OpenCatalog open = Catalogs.open(pipeline.catalog())) {
        TopicPosition read =
            PipelineProgress.read(pipeline, open.catalog())
                .staged()
                .replay()
                .topics()
                .get(pipeline.deadLetterTopic());
        Map<Integer, Long> offsets = read == null ? Map.of() : read.offsets();
        return Objects.requireNonNull(options.pauseAt()).entrySet().stream()
            .allMatch(end -> offsets.getOrDefault(end.getKey().partition(), 0L) >= end.getValue());
      }
    }

    @Override
    String topic(Pipeline pipeline) {
      return pipeline.deadLetterTopic();
    }

    @Override
    FlinkJob job(Pipeline pipeline, RunOptions options) {
      return Jobs.replay(pipeline, options.with(OnHarm.of(force)));
    }
  }
}
